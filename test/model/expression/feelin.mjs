// Writes feelin.cases: random FEEL expressions, each with the value that feelin gives it.
//   npm install --prefix DIR feelin@8.2.2
//   node feelin.mjs DIR [COUNT] [SEED] > feelin.cases
// The grammar keeps clear of the differences that docs/expressions.md lists.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const [folder, count = 1500, firstSeed = 1] = process.argv.slice(2);
const { evaluate } = await import(resolve(folder, 'node_modules/feelin/dist/index.js'));
const variables = JSON.parse(readFileSync(new URL('variables.json', import.meta.url)));

// For each type, its leaves and then its forms, in which <T> stands for an expression of type T.
const grammar = {
  I: [['1', '2', '3', '10', '-4', '0', 'n', 'order.id', 'lines[2].qty', 'numbers[-1]'],
    ['(<I> + <I>)', '(<I> - <I>)', '<I> * <I>', '<I> + <I> * <I>', '(<I>) ** 2', '-(<I>)',
      'abs(<I>)', 'modulo(<I>, <P>)', 'modulo(<I>, -<P>)', 'count(<L>)', 'sum(<F>)', 'min(<F>)',
      'max(<I>, <I>)', 'product(<I>, <I>)', 'string length(<S>)', 'floor(<N>)', 'ceiling(<N>)',
      '(if <B> then <I> else <I>)', '{a: <I>, b: a + <I>}.b', '<F>[1]', '<F>[-1]', '<D>.year',
      '<D>.month', '<D>.day', '<D>.weekday', 'day of year(<D>)', 'week of year(<D>)', '<T>.hour',
      '<M>.minute', 'get value({k: <I>}, "k")', '(function(a, b) a - b)(<I>, <I>)',
      'number(string(<I>))', '<Y>.years', '<Y>.months', '<U>.days', '<U>.hours']],
  P: [['1', '2', '3'], []],
  N: [['0.5', '1.25', '-2.75', 'half', 'order.total', '<I>'],
    ['(<N> + <N>)', '(<N> - <N>)', '<N> * <N>', '<N> / 4', 'abs(<N>)', 'median(<P>, <P>, <P>, <P>)',
      'max([<N>, <N>])']],
  R: [['<N>'], ['<N> / 3', 'mean(<F>)', 'sqrt(abs(<N>))', 'exp(<P>)', 'log(1 + abs(<N>))',
    'stddev(<I>, <I>, <I>)', 'decimal(<N>, 1)', 'round up(<N>, 0)', 'round down(<N>, 1)',
    'round half up(<N>, 1)', 'round half down(<N>, 1)', 'floor(<N>, 1)']],
  S: [['"a"', '"foo bar"', '""', '"Bar"', 'name', 'city', 'tags[1]', 'order.customer.name'],
    ['(<S> + <S>)', 'upper case(<S>)', 'lower case(<S>)', 'substring(<S>, <P>)',
      'substring(<S>, <P>, <P>)', 'substring(string: <S> + "xyz", start position: -<P>)',
      'substring before(<S>, "a")', 'substring after(<S>, "o")', 'string(<I>)', 'string(<B>)',
      'replace(<S>, "[aeiou]", "_")', 'replace(<S>, "(a)(.)", "$2$1")', 'string join(<W>, "-")',
      'day of week(<D>)', 'month of year(<D>)', '(if <B> then <S> else <S>)']],
  B: [['true', 'false', 'yes', 'order.customer.vip'],
    ['(<N> < <N>)', '(<N> >= <N>)', '(<I> = <I>)', '(<S> != <S>)', '(<S> <= <S>)', '([<I>, <I>] = [<I>, <I>])',
      '(<B> and <B>)', '(<B> or <B> and <B>)', 'not(<B>)', '(<I> in <G>)', '(<I> in (<I>, <I>))',
      '(<I> in (< <I>, >= <I>))', '(<I> in <F>)', '(<I> between -<P> and <P>)', 'odd(abs(<I>))',
      'even(<I>)', 'contains(<S>, <S>)', 'starts with(<S>, <S>)', 'ends with(<S>, <S>)',
      'matches(<S>, "^[a-f]", "i")', 'list contains(<L>, <I>)', 'all([<B>, <B>])',
      'any([<B>, <B>])', '(some x in <L> satisfies x > <I>)', '(every x in <L> satisfies x != <I>)',
      '(<D> < <D>)', '(<M> >= <M>)', '(<T> > <T>)', '(<U> < <U>)', '(<Y> = <Y>)', '(<C> = <C>)',
      '(<S> instance of string)', '((<I>) instance of boolean)', '(<I> = null)', 'before(<G>, <G>)',
      'after(<I>, <G>)', 'meets(<G>, <G>)', 'met by(<G>, <G>)', 'overlaps(<G>, <G>)',
      'includes(<G>, <G>)', 'includes(<G>, <I>)']],
  // Booleans that may be null.
  K: [['null', 'nothing', '<B>'], ['(<K> and <K>)', '(<K> or <K>)', 'not(<K>)',
    '(if <K> then <K> else <K>)', '(nothing < <I>)', 'all([<K>, <K>])', 'any([<K>, <K>])']],
  G: [['[1..3]', '(1..3]', '[3..10)', '(0..7)', '[-4..1]', ']3..7['], []],
  // Lists of integers: F is never empty.
  F: [['numbers', '[1, 2, 3]', '[7]', 'lines.qty'],
    ['[<I>, <I>]', 'append(<L>, <I>)', 'reverse(<F>)', 'concatenate(<L>, <F>)', 'union(<F>, <L>)',
      'distinct values(<F>)', 'flatten([<L>, [<F>]])', 'insert before(<F>, 1, <I>)',
      'sort(<F>, function(a, b) a > b)', '(for x in <F> return x * <I>)', 'mode(<P>, <P>, <P>)',
      '(for x in <P>..<P>, y in <F> return x + y)', 'list replace(<F>, 1, <I>)']],
  L: [['[]', '<F>'], ['<F>[item > <I>]', 'lines[qty >= <I>].qty', 'remove(<F>, 1)',
    'sublist(<F>, 1, <P>)', 'sublist(<F>, -1)', 'index of(<L>, <I>)']],
  W: [['tags', 'lines.sku'], ['[<S>, <S>]', 'split(<S>, "a")', 'get entries(<C>).key']],
  C: [['{a: 1}', '{}', 'order.customer'], ['{a: <I>, b: <S>}', '{c: <C>, l: <L>}',
    'context put(<C>, "a", <I>)', 'context merge([<C>, <C>])', 'context(get entries(<C>))']],
  D: [['date("2030-01-31")', '@"2028-02-29"', 'date(2026, 12, 31)', 'date("2027-01-03")'],
    ['(<D> + <Y>)', '(<D> - <Y>)', '(<D> + duration("P<P>0D"))', 'date(<M>)']],
  T: [['time("10:30:00")', '@"23:59:59"', 'time(6, 5, 4)'], ['(<T> + <U>)', '(<T> - <U>)']],
  M: [['date and time("2030-03-30T12:00:00Z")', '@"2029-12-31T23:15:00+02:00"'],
    ['(<M> + <U>)', '(<M> - <U>)', '(<M> + <Y>)', 'date and time(<D>, time("08:00:00Z"))']],
  U: [['duration("PT90M")', '@"P2DT3H"', '@"PT45S"'], ['(<U> + <U>)', 'abs(<D> - <D>)']],
  Y: [['duration("P1M")', '@"P1Y2M"'],
    ['(<Y> + <Y>)', 'years and months duration(@"2020-05-15", date(2030, <P>, 15))']],
};

let seed = Number(firstSeed);
function pick(choices) {
  seed = (seed * 48271) % 2147483647;
  return choices[seed % choices.length];
}

function generate(type, depth) {
  const [leaves, forms] = grammar[type];
  const text = pick(depth > 0 && forms.length > 0 ? forms : leaves);
  return text.replace(/<([A-Z])>/g, (_, inner) => generate(inner, depth - pick([1, 1, 2])));
}

const lines = new Set();
while (lines.size < Number(count)) {
  const type = pick([...'IIINRSSBBBBKFLWCDTMUY']);
  const text = generate(type, pick([1, 2, 2, 3]));
  const source = 'DTMUY'.includes(type) ? `string(${text})` : text;
  lines.add(`${source} ==> ${JSON.stringify(evaluate(source, variables).value)}`);
}
console.log('# Written by feelin.mjs with feelin 8.2.2.');
console.log([...lines].join('\n'));
