import type { FunctionComponent } from "preact";
import { DefinitionPage } from "../pages/DefinitionPage";
import { DefinitionsPage } from "../pages/DefinitionsPage";
import { DeploymentsPage } from "../pages/DeploymentsPage";
import { InstancePage } from "../pages/InstancePage";
import { IncidentsPage, InstancesPage, TasksPage, WaitsPage } from "../pages/lists";
import { RunsPage } from "../pages/RunsPage";
import { SendPage } from "../pages/send/SendPage";
import { SubscriptionsPage } from "../pages/SubscriptionsPage";
import { UndeliveredPage } from "../pages/UndeliveredPage";
import type { Route } from "../route";
import type { IconName } from "../ui/Icon";

export interface Section {
  name: string;
  icon: IconName;
  /** Pressed after `g`, it leads here. */
  key: string;
  page: FunctionComponent<Route>;
  /** For a route with an id. */
  detail?: FunctionComponent<Route>;
}

export const sections: Section[] = [
  { name: "definitions", icon: "process", key: "d", page: DefinitionsPage, detail: DefinitionPage },
  { name: "instances", icon: "list", key: "i", page: InstancesPage, detail: InstancePage },
  { name: "waits", icon: "clock", key: "w", page: WaitsPage },
  { name: "tasks", icon: "task", key: "t", page: TasksPage },
  { name: "incidents", icon: "warning", key: "n", page: IncidentsPage },
  { name: "send", icon: "send", key: "s", page: SendPage },
  { name: "undelivered", icon: "tray", key: "u", page: UndeliveredPage },
  { name: "subscriptions", icon: "bell", key: "b", page: SubscriptionsPage },
  { name: "runs", icon: "play", key: "r", page: RunsPage },
  { name: "deployments", icon: "upload", key: "p", page: DeploymentsPage },
];
