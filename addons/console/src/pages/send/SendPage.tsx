import { oneOf, type Route } from "../../route";
import { Page, Tabs } from "../../ui/layout";
import { EventForm, MessageForm, SignalForm } from "./forms";

const forms = { message: MessageForm, signal: SignalForm, event: EventForm };

export function SendPage({ query }: Route) {
  const kind = oneOf(["signal", "event"], query.kind) ?? "message";
  const Form = forms[kind];
  const tabs = { message: "Message", signal: "Signal", event: "Event" };
  return (
    <Page title="Send">
      <Form
        key={JSON.stringify(query)}
        given={query}
        tabs={<Tabs parameter="kind" tabs={tabs} current={kind} />}
      />
    </Page>
  );
}
