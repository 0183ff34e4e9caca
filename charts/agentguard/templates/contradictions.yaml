{{- /* Values that the schema accepts one by one, and that cannot work together. */}}
{{- with .Values.externalDatabase }}
  {{- if and (or .gatewaySecret .gatewayRole) (not .secret) }}
    {{- fail "externalDatabase.gatewaySecret and gatewayRole are for an external database. Set externalDatabase.secret too, or unset them." }}
  {{- else if ne (empty .gatewaySecret) (empty .gatewayRole) }}
    {{- fail "externalDatabase.gatewaySecret and gatewayRole go together: the first holds the address of the role that the second names. Set both, or neither." }}
  {{- else if and .secret (eq .secret .gatewaySecret) }}
    {{- fail "externalDatabase.gatewaySecret is the owner's Secret. Give the gateway's role a Secret of its own." }}
  {{- else if and .secret $.Values.postgres.storageClass }}
    {{- fail "postgres.storageClass is for the chart's own Postgres, which externalDatabase.secret leaves out. Unset one of them." }}
  {{- end }}
{{- end }}
{{- with .Values.worker.languageModel }}
  {{- if and .url (not .name) }}
    {{- fail "worker.languageModel.url needs the endpoint's name for the model. Set worker.languageModel.name." }}
  {{- else if and (or .name .existingSecret) (not .url) }}
    {{- fail "No language model is asked without an endpoint. Set worker.languageModel.url, or unset name and existingSecret." }}
  {{- end }}
{{- end }}
{{- with .Values.worker.models }}
  {{- if and (or (hasPrefix "/models" .embedding) (hasPrefix "/models" .reranking)) (not .volume) }}
    {{- fail "A model under /models needs its volume. Set worker.models.volume." }}
  {{- end }}
{{- end }}
{{- with .Values.investigator }}
  {{- $paths := compact (list .skills) }}
  {{- range .repositories }}{{ $paths = append $paths .path }}{{ end }}
  {{- range .servers }}{{ range .headers }}{{ $paths = append $paths .file }}{{ end }}{{ end }}
  {{- range $paths }}
    {{- $name := index (splitList "/" .) 2 }}
    {{- if not (hasKey $.Values.investigator.volumes $name) }}
      {{- fail (printf "The investigator's %s is on no volume. Set investigator.volumes.%s." . $name) }}
    {{- end }}
  {{- end }}
  {{- range $server := .servers }}
    {{- range $name, $tool := .tools }}
      {{- if and .compensation (eq (.effect | default "") "read") }}
        {{- fail (printf "investigator.servers: %s.%s only reads, so it needs no compensation. Remove one of the two." $server.name $name) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range $what := list "repositories" "servers" }}
    {{- $seen := dict }}
    {{- range $offer := get $.Values.investigator $what }}
      {{- range .namespaces }}
        {{- if hasKey $seen (print . "/" $offer.name) }}
          {{- fail (printf "investigator.%s has two named %s for the namespace %s. Rename one." $what $offer.name .) }}
        {{- end }}
        {{- $_ := set $seen (print . "/" $offer.name) true }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- with .Values.telemetry.otlp }}
  {{- if and (or .existingSecret .tlsSecret .env) (not .endpoint) }}
    {{- fail "No span is sent without a collector. Set telemetry.otlp.endpoint, or unset existingSecret, tlsSecret and env." }}
  {{- else if hasSuffix "/v1/traces" (trimSuffix "/" .endpoint) }}
    {{- fail "telemetry.otlp.endpoint is the collector's base address. Leave out /v1/traces." }}
  {{- else if and .tlsSecret (not (hasPrefix "https" .endpoint)) }}
    {{- fail "telemetry.otlp.tlsSecret protects nothing over http. Give an https endpoint, or unset it." }}
  {{- end }}
  {{- range $name, $_ := .env }}
    {{- if regexMatch "^OTEL_EXPORTER_OTLP_(TRACES_)?(ENDPOINT|PROTOCOL|HEADERS|CERTIFICATE)$" $name }}
      {{- fail (printf "telemetry.otlp.env: %s has a value of its own. Set endpoint, protocol, existingSecret or tlsSecret." $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- with .Values.tls.certManager }}
  {{- if and .enabled (not .issuerRef.name) }}
    {{- fail "tls.certManager.enabled needs an issuer. Set tls.certManager.issuerRef.name." }}
  {{- end }}
{{- end }}
{{- if and .Values.networkPolicy.metricsFrom (not .Values.networkPolicy.enabled) }}
  {{- fail "networkPolicy.metricsFrom restricts nothing while networkPolicy.enabled is false. Enable it, or unset metricsFrom." }}
{{- end }}
{{- if and .Values.networkPolicy.consoleFrom (not .Values.networkPolicy.enabled) }}
  {{- fail "networkPolicy.consoleFrom restricts nothing while networkPolicy.enabled is false. Enable it, or unset consoleFrom." }}
{{- end }}
{{- with .Values.console }}
  {{- if .enabled }}
    {{- range $name, $value := dict "url" .url "existingSecret" .existingSecret "oidc.issuer" .oidc.issuer "oidc.clientId" .oidc.clientId }}
      {{- if not $value }}
        {{- fail (printf "The shared console cannot sign anyone in yet. Set console.%s: see docs/guides/console.md." $name) }}
      {{- end }}
    {{- end }}
    {{- if contains "/.well-known/" .oidc.issuer }}
      {{- fail "console.oidc.issuer is the issuer itself. Leave out /.well-known/openid-configuration." }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if eq .Values.sandbox.namespace .Release.Namespace }}
  {{- fail "sandbox.namespace is the guard's own, whose Secrets the worker could then read. Name another." }}
{{- end }}
