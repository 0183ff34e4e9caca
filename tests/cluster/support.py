"""Drives a cluster as its users do: through kubectl, and through the hook in a real pod."""

import json
import os
import subprocess
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tests.eventually import eventually
from tests.forking import forked
from tests.hook.support import denial

ROOT = Path(__file__).parents[2]
GUARD_NAMESPACE = "agentguard-system"
AGENT_IMAGE = os.environ.get("AGENTGUARD_TEST_IMAGE", "localhost/agentguard-test-agent:test")
PULL_POLICY = os.environ.get("AGENTGUARD_TEST_PULL_POLICY", "Never")
HOOK = "/agentguard/bin/agentguard-hook"

# Harmless words, which the `agent` fixture's policy holds and denies.
HELD, DENIED = "echo hold-me", "echo deny-me"
RULES = [
    {
        "name": decision,
        "when": f'call.command.contains("{decision}-me")',
        "decision": decision,
        "reason": f"The tests {decision} this.",
    }
    for decision in ("hold", "deny")
]


def resource(kind, name, /, **spec):
    return {"apiVersion": "agentguard.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def approval(run, pending, approver, *, name=None, **changes):
    """`pending` is an item of the run's `status.pending`."""
    spec = {"subject": {"name": run}, "request": pending["request"], "digest": pending["digest"]}
    spec |= {"decision": "Approve", "approver": approver} | changes
    return resource("Approval", name or f"verdict-{uuid.uuid4().hex[:8]}", **spec)


def pod_spec(**container):
    """An idle agent that passes Pod Security `restricted`."""
    security = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    agent = {"name": "agent", "image": AGENT_IMAGE, "imagePullPolicy": PULL_POLICY}
    return {
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": 1000,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "terminationGracePeriodSeconds": 5,
        "containers": [agent | {"securityContext": security} | container],
    }


def labelled_pod(name, run):
    metadata = {"name": name, "labels": {"agentguard.dev/run": run} if run else {}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec()}


@dataclass(frozen=True)
class Kubectl:
    kubeconfig: str
    namespace: str
    user: str = ""

    @classmethod
    def of(cls, kubeconfig, namespace):
        whoami = cls(kubeconfig, namespace)("auth", "whoami", "--output", "json")
        return cls(kubeconfig, namespace, json.loads(whoami)["status"]["userInfo"]["username"])

    def within(self, namespace):
        return replace(self, namespace=namespace)

    @property
    def env(self):
        return os.environ | {"KUBECONFIG": self.kubeconfig}

    def command(self, *args):
        """A plugin's name has to come before any flag."""
        return ["kubectl", args[0], "--namespace", self.namespace, *map(str, args[1:])]

    def run(self, *args, stdin=None):
        text = json.dumps(stdin) if isinstance(stdin, dict) else stdin or ""
        command = self.command(*args)
        if args[0] == "agentguard":  # kubectl would only hand over to the plugin
            command[:2] = forked("kubectl-agentguard", self.env)
        return subprocess.run(command, input=text, env=self.env, capture_output=True, text=True)

    def __call__(self, *args, stdin=None):
        done = self.run(*args, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refused(self, *args, stdin=None):
        """What the refusal said."""
        done = self.run(*args, stdin=stdin)
        assert done.returncode != 0, done.stdout
        return done.stderr

    def apply(self, manifest):
        return self("apply", "--filename", "-", stdin=manifest)

    def refused_apply(self, manifest):
        return self.refused("apply", "--filename", "-", stdin=manifest)

    def patch(self, name, **spec):
        return self("patch", name, "--type", "merge", "--patch", json.dumps({"spec": spec}))

    def get(self, *args):
        return json.loads(self("get", *args, "--output", "json"))

    def status(self, name):
        return self.get(name).get("status", {})

    def wait(self, name, condition, seconds=120):
        """`condition` is as `kubectl wait` takes it, such as Ready or Connected=False. Returns it whole."""
        done = self.run(
            "wait", name, f"--for=condition={condition}", f"--timeout={seconds}s", "--output=json"
        )
        assert done.returncode == 0, done.stderr + self.run("describe", name).stdout
        return _condition(json.loads(done.stdout)["status"], condition.partition("=")[0])

    def condition(self, name, kind):
        return _condition(self.status(name), kind)

    def scale(self, name, replicas):
        """Of the guard's own workloads, such as deployment/agentguard-operator. Returns once it is so."""
        self("scale", name, f"--replicas={replicas}")
        if replicas:
            self("rollout", "status", name, "--timeout=180s")
        else:
            pods = f"app.kubernetes.io/component={name.rpartition('-')[2]}"
            self("wait", "pods", "--selector", pods, "--for=delete", "--timeout=90s")


def _condition(status, kind):
    return next((each for each in status.get("conditions", []) if each["type"] == kind), {})


def pod_uids(admin, *components):
    pods = admin.get("pods", "--selector", f"app.kubernetes.io/component in ({', '.join(components)})")
    return {pod["metadata"]["uid"] for pod in pods["items"]}


def keys(admin):
    return [admin.get(f"secret/agentguard-{name}")["data"] for name in ("keys", "ca")]


def serve_from_python(admin, kubectl, name, port, *arguments, **container):
    """Starts a pod of the gateway's image, which has Python and our libraries."""
    image = admin.get("deployment/agentguard-gateway")["spec"]["template"]["spec"]["containers"][0]["image"]
    probe = {"tcpSocket": {"port": port}, "periodSeconds": 1}
    spec = pod_spec(
        image=image, command=["python", "-u", "-c", *arguments], readinessProbe=probe, **container
    )
    metadata = {"name": name, "labels": {"app": name}}
    kubectl.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    kubectl("expose", f"pod/{name}", f"--port={port}")
    kubectl.wait(f"pod/{name}", "Ready")
    return f"http://{name}.{kubectl.namespace}.svc:{port}"


class Agent:
    """One client session in a pod. It only asks: no command is ever run."""

    def __init__(self, kubectl, run, pod):
        self.kubectl, self.run, self.pod = kubectl, run, pod
        self.name, self.session = f"agentrun/{run}", str(uuid.uuid4())

    def payload(self, event, **fields):
        return json.dumps(
            {"session_id": self.session, "cwd": "/workspace", "hook_event_name": event} | fields
        )

    def bash(self, command, event="PreToolUse", **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        return self.payload(event, **call | fields)

    def start(self, payload, wait=120):
        """The hook, still running. `answer` ends it."""
        exec_hook = ("exec", self.pod, "--stdin", "--container", "agent", "--", HOOK, "claude-code")
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = self.kubectl.command(*exec_hook, "--wait", wait)
        process = subprocess.Popen(command, env=self.kubectl.env, text=True, **pipes)
        process.stdin.write(payload)
        process.stdin.close()
        process.stdin = None
        return process

    def call(self, command, wait=0):
        """Why the call is blocked, or None if it may run."""
        return answer(self.start(self.bash(command), wait))

    def loop(self):
        """Repeats a call until that is drift."""
        for _ in range(5):
            self.call("cat notes.txt")

    def hold(self, command=HELD):
        """Makes a call that waits for a person. Returns the hook, and the item of `status.pending`."""
        hook = self.start(self.bash(command))
        return hook, self.pending(command)

    def events(self, kind):
        """Of every session of the AgentRun, from the ledger."""
        lines = self.kubectl("agentguard", "events", self.run, "--json").splitlines()
        return [event for line in lines if (event := json.loads(line)).get("kind") == kind]

    def pending(self, command):
        def listed():
            return [
                each for each in self.kubectl.status(self.name).get("pending", []) if command in each["call"]
            ]

        return eventually(listed)[-1]


def answer(hook):
    """Why a started hook blocked its call, or None if it may run."""
    stdout, stderr = hook.communicate(timeout=180)
    return denial(subprocess.CompletedProcess(hook.args, hook.returncode, stdout, stderr))


@contextmanager
def unbound(admin, policy):
    """That admission policy only audits. The API server takes a moment to notice, both times."""

    def act(action):
        patch = json.dumps({"spec": {"validationActions": [action]}})
        binding = f"validatingadmissionpolicybinding/{policy}"
        admin("patch", binding, "--type=merge", "--patch", patch, "--field-manager=helm")

    act("Audit")
    try:
        yield
    finally:
        act("Deny")
