"""The graph that an investigation goes through. Only this part knows LangGraph."""
