import "@xyflow/react/dist/style.css";
import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { createHashRouter, RouterProvider } from "react-router";
import { queryClient } from "./api/client";
import { takeToken } from "./api/token";
import { startLanguages } from "./language";
import { routes } from "./shell/routes";
import { applyTheme } from "./shell/theme";

takeToken();
// A new link that is pasted into an open tab changes only the fragment, and loads nothing.
addEventListener("popstate", () => takeToken() && location.reload());
applyTheme();
startLanguages();

createRoot(document.getElementById("root") ?? document.body).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={createHashRouter(routes)} />
  </QueryClientProvider>,
);
