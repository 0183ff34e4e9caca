import { Navigate, type RouteObject } from "react-router";
import { report } from "../api/offline";
import { AskPage } from "../ask/AskPage";
import { InvestigationPage } from "../ask/InvestigationPage";
import { EvaluationPage } from "../evaluations/EvaluationPage";
import { EvaluationsPage } from "../evaluations/EvaluationsPage";
import { InboxPage } from "../inbox/InboxPage";
import { DocumentPage } from "../knowledge/DocumentPage";
import { KnowledgePage } from "../knowledge/KnowledgePage";
import { PlanPage } from "../plans/PlanPage";
import { PoliciesPage } from "../policies/PoliciesPage";
import { RunPage } from "../runs/RunPage";
import { RunsPage } from "../runs/RunsPage";
import { TrainingPage } from "../training/TrainingPage";
import { CasePage } from "../workbench/CasePage";
import { CasesPage } from "../workbench/CasesPage";
import { ConsoleShell } from "./ConsoleShell";
import { Crashed, NoSuchPage } from "./DeadEnds";
import { OneNamespace } from "./OneNamespace";
import { ReportRuns } from "./ReportRuns";
import { ReportShell } from "./ReportShell";

const pages: RouteObject[] = [
  { index: true, element: <Navigate replace to={report?.start ?? "/inbox"} /> },
  { path: "inbox/:id?", Component: InboxPage },
  { path: "plans/:id", Component: PlanPage },
  { path: "runs", Component: report ? ReportRuns : RunsPage },
  { path: "runs/:id", Component: RunPage },
  { path: "cases", Component: CasesPage },
  { path: "cases/:id", Component: CasePage },
  {
    Component: report ? NoSuchPage : OneNamespace,
    children: [
      { path: "ask", Component: AskPage },
      { path: "ask/:id", Component: InvestigationPage },
      { path: "knowledge", Component: KnowledgePage },
      { path: "knowledge/:id", Component: DocumentPage },
    ],
  },
  { path: "policies", Component: PoliciesPage },
  { path: "evaluations", Component: EvaluationsPage },
  { path: "evaluations/:id", Component: EvaluationPage },
  { path: "training", Component: TrainingPage },
  { path: "*", Component: NoSuchPage },
];

export const routes: RouteObject[] = [
  { Component: report ? ReportShell : ConsoleShell, children: [{ ErrorBoundary: Crashed, children: pages }] },
];
