"""A collector of spans, in a pod. It prints what it hears."""

from contextlib import contextmanager

from tests.cluster.support import serve_from_python

COLLECTOR = """
import json, signal
from http.server import BaseHTTPRequestHandler, HTTPServer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request

class Traces(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        for span in request.resource_spans[0].scope_spans[0].spans:
            parent = [span.trace_id.hex(), span.parent_span_id.hex()]
            print(json.dumps([span.name, *parent, self.headers["key"]]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass

signal.signal(signal.SIGTERM, signal.default_int_handler)
HTTPServer(("", 4318), Traces).serve_forever()
"""


@contextmanager
def set_up(admin, kubectl):
    otlp = {
        "endpoint": serve_from_python(admin, kubectl, "collector", 4318, COLLECTOR),
        "existingSecret": kubectl.namespace,
        "env": {"OTEL_BSP_SCHEDULE_DELAY": "100"},
    }
    admin("create", "secret", "generic", kubectl.namespace, "--from-literal=headers=key=of-the-collector")
    try:
        yield {"telemetry": {"otlp": otlp, "jsonl": {"volume": {"emptyDir": {"medium": "Memory"}}}}}
    finally:
        admin("delete", "secret", kubectl.namespace)
