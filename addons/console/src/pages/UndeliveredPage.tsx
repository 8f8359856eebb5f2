import type { Schema } from "../api/client";
import { href, oneOf, type Route } from "../route";
import { Filters, Nothing, TextFilter } from "../ui/filters";
import { Page, Tabs } from "../ui/layout";
import { PagedTable } from "../ui/Table";
import { Pairs, Status, Time } from "../ui/values";

type Undelivered = Schema<"Undelivered">;

function Address({ businessKey, correlationKey, instance, filters }: Undelivered) {
  const keys = Object.entries({ businessKey, correlationKey, instance }).filter(([, key]) => key);
  return <Pairs of={{ ...Object.fromEntries(keys), ...filters }} />;
}

/** The indented lines name the near misses. The first only repeats what the row shows. */
const withoutSummary = (reason: string) =>
  reason.replace(/^.*reached nothing\.\n/, "").replace(/^ +/gm, "");

/** The form for sending, whose preview says what the same message would reach now. */
function explainLink({ kind, name, businessKey, correlationKey, instance, filters }: Undelivered) {
  const fields = Object.keys(filters).length > 0 ? JSON.stringify(filters) : "";
  return href("send", {
    kind,
    name,
    businessKey,
    correlationKey,
    instance: instance ?? "",
    fields,
  });
}

export function UndeliveredPage({ query }: Route) {
  const tab = oneOf(["unmatched"], query.tab) ?? "buffered";
  const buffered = tab === "buffered";
  const filter = { name: query.name, businessKey: query.businessKey };
  return (
    <Page title="Undelivered" about="Messages and events that came early, or reached nothing.">
      <div class="card">
        <Tabs
          parameter="tab"
          current={tab}
          tabs={{ buffered: "Buffered", unmatched: "Unmatched" }}
        />
        <Filters>
          <TextFilter name="name" label="Name" />
          <TextFilter name="businessKey" label="Business key" />
        </Filters>
        <PagedTable
          key={tab}
          label={buffered ? "Buffered" : "Unmatched"}
          from={`/api/${tab}`}
          input={{ query: { ...filter, ...(!buffered && { order: "desc" }) } }}
          columns={[
            { title: "Name", cell: (row) => <code>{row.name}</code> },
            { title: "Kind", cell: (row) => <Status is={row.kind} /> },
            { title: "For", cell: (row) => <Address {...row} /> },
            buffered
              ? { title: "Variables", look: "wide", cell: (row) => <Pairs of={row.variables} /> }
              : {
                  title: "Reason",
                  look: "wide",
                  cell: (row) => <div class="long">{withoutSummary(row.reason)}</div>,
                },
            { title: "Received", cell: (row) => <Time at={row.received} /> },
            buffered && { title: "Expires", cell: (row) => <Time at={row.expires} /> },
            {
              title: "Actions",
              look: "actions",
              cell: (row) => (
                <a class="button" href={explainLink(row)}>
                  Explain
                </a>
              ),
            },
          ]}
          empty={
            buffered ? (
              <Nothing title="Nothing is buffered">
                A message or event with a time to live stays here until a wait for it opens.
              </Nothing>
            ) : (
              <Nothing title="Nothing went unmatched">
                The last 1,000 messages and events that reached nothing or expired would show here.
              </Nothing>
            )
          }
        />
      </div>
    </Page>
  );
}
