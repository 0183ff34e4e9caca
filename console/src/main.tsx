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
import { SignIn } from "./shell/SignIn";
import { applyTheme } from "./shell/theme";

takeToken();
// A new link that is pasted into an open tab changes only the fragment, and loads nothing.
addEventListener("popstate", () => takeToken() && location.reload());
applyTheme();
startLanguages();

const root = document.getElementById("root") ?? document.body;
// The shared console puts these on its answer to a sign-in that failed.
const { failure, signIn, next } = root.dataset;

createRoot(root).render(
  <QueryClientProvider client={queryClient}>
    {failure ? (
      <SignIn path={signIn} next={next} failure={failure} />
    ) : (
      <RouterProvider router={createHashRouter(routes)} />
    )}
  </QueryClientProvider>,
);
