import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Input, Path } from "../api/client";
import { useGet, type Live } from "../api/live";
import { Failure, Loading } from "./states";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** `wide` takes the spare room and wraps; `actions` has a heading for screen readers only. */
  look?: "number" | "wide" | "actions";
}

interface Shape<Row> {
  label: string;
  /** A false entry is left out. */
  columns: (Column<Row> | false)[];
  /** Keeps a row's focus while others come and go. */
  keyOf?: (row: Row) => string;
  empty: ComponentChildren;
}

export function Table<Row>({
  rows,
  label,
  keyOf,
  empty,
  ...props
}: Shape<Row> & { rows: Live<Row[]> }) {
  const { data, error, pending } = rows;
  const columns = props.columns.filter((column) => column !== false);
  if (!data) return error ? <Failure error={error} /> : <Loading />;
  if (data.length === 0) return pending ? <Loading /> : <>{empty}</>;
  return (
    <div class="scrolls">
      <table aria-label={label} aria-busy={pending}>
        <thead>
          <tr>
            {columns.map(({ title, look }) => (
              <th key={title} class={look} scope="col">
                <span>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {data.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ title, look, cell }) => (
                <td key={title} class={look}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Rows that are already at hand. */
export const given = <Row,>(data: Row[] | undefined): Live<Row[]> => ({ data, pending: false });

export interface Cursor {
  after?: string;
  first?: number;
}

const pageSize = 50;

type NextPage<Row> = (page: Row[], cursor: Cursor) => Cursor;

const byOffset: NextPage<unknown> = (page, { first = 0 }) => ({ first: first + page.length });

export const afterId: NextPage<{ id: string }> = (page) => ({ after: page.at(-1)?.id });

/** For parts of instances. A page may end inside an instance, so the next begins inside it. */
export const afterInstance: NextPage<{ instance: string }> = (page, cursor) => {
  const last = page.at(-1)?.instance ?? "1";
  const before = BigInt(last) - 1n;
  const after = before > 0n ? String(before) : undefined;
  const shown = page.filter((row) => row.instance === last).length;
  return { after, first: shown + (after === cursor.after ? (cursor.first ?? 0) : 0) };
};

type RowOf<P extends Path<"get">> = Answer<"get", P> extends (infer Row)[] ? Row : never;

interface Paged<P extends Path<"get">> extends Shape<RowOf<NoInfer<P>>> {
  from: P;
  /** When this changes, paging begins again. */
  input?: Input<"get", NoInfer<P>>;
  next?: NextPage<RowOf<NoInfer<P>>>;
  /** Hears of the first row, for columns that fetch more about the page. */
  onTop?: (row?: RowOf<NoInfer<P>>) => void;
}

export function PagedTable<P extends Path<"get">>(props: Paged<P>) {
  const { from, input, next = byOffset, onTop, ...shape } = props;
  const key = JSON.stringify([from, input]);
  const [paging, setPaging] = useState({ key, trail: [] as Cursor[] });
  const trail = paging.key === key ? paging.trail : [];
  const cursor = trail.at(-1) ?? {};
  // Rows hold still while the pointer moves among them, so that a click lands where it was aimed.
  const pointed = useRef(-Infinity);
  const query = { ...(input?.query as object), ...cursor, limit: pageSize + 1 };
  const live = useGet(from, { ...input, query } as Input<"get", P>, {
    held: () => performance.now() - pointed.current < 1500,
  }) as Live<unknown> as Live<RowOf<P>[]>;
  const page = live.data?.slice(0, pageSize);
  const more = (live.data?.length ?? 0) > pageSize;
  const top = page?.[0];
  useEffect(() => onTop?.(top), [onTop, top]);
  const frame = useRef<HTMLDivElement>(null);
  const turnTo = (cursors: Cursor[]) => {
    setPaging({ key, trail: cursors });
    frame.current?.closest(".card")?.scrollIntoView({ block: "start" });
  };
  return (
    <div ref={frame} onPointerMove={() => (pointed.current = performance.now())}>
      <Table {...shape} rows={{ ...live, data: page }} />
      {(more || trail.length > 0) && (
        <nav class="pager" aria-label={`Pages of ${shape.label}`}>
          <span class="faint">Page {trail.length + 1}</span>
          <button disabled={trail.length === 0} onClick={() => turnTo(trail.slice(0, -1))}>
            Previous
          </button>
          <button
            disabled={!more}
            onClick={() => {
              if (page && !live.pending) turnTo([...trail, next(page, cursor)]);
            }}
          >
            Next
          </button>
        </nav>
      )}
    </div>
  );
}
