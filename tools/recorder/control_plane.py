"""The processes of a cluster with no nodes: etcd, the API server, the quota controller and Argo's controllers."""

import asyncio
import json
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import aiohttp

from tools.recorder.api import ADDRESS, CORE, TOKEN, Api, ApiError
from tools.recorder.objects import Json, documents

_ETCD = "http://127.0.0.1:2379"
_START_SECONDS = 120


class Programs(NamedTuple):
    """What the contributor built or installed."""

    controller: Path
    crds: Path
    k8s: Path  # the folder of etcd and Kubernetes' servers
    retrier: Path | None


class ControlPlane:
    """Starts the processes, with their data in `scratch`. Closing `stack` ends them."""

    def __init__(self, api: Api, programs: Programs, scratch: Path, logs: Path, stack: ExitStack) -> None:
        self._api, self._programs, self._scratch, self._logs, self._stack = api, programs, scratch, logs, stack
        self._kubeconfig = scratch / "kubeconfig"
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    async def start_api_server(self) -> None:
        """Returns when Argo's CRDs are served."""
        key, tokens = self._scratch / "service-account.key", self._scratch / "tokens"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{TOKEN},admin,1,system:masters\n")
        self._kubeconfig.write_text(json.dumps(_kubeconfig()))
        etcd_flags = [f"--listen-client-urls={_ETCD}", f"--advertise-client-urls={_ETCD}"]
        etcd_flags += ["--listen-peer-urls=http://127.0.0.1:2380", f"--data-dir={self._scratch}/etcd"]
        self._spawn("etcd", self._programs.k8s / "etcd", etcd_flags)
        flags = [
            f"--etcd-servers={_ETCD}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.1.0.0/24",
            f"--cert-dir={self._scratch}/certs",
            f"--token-auth-file={tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=local",
            "--disable-admission-plugins=ServiceAccount",
            "--enable-priority-and-fairness=false",
            "--feature-gates=WatchList=false",  # etcd 3.4 cannot serve it
        ]
        self._spawn("apiserver", self._programs.k8s / "kube-apiserver", flags)
        await self._wait_for_api_server()
        for path in sorted(self._programs.crds.glob("argoproj.io_*.yaml")):
            crd = documents(path.read_text())[0]
            await self._api.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd)
        await asyncio.sleep(4)

    def start_quota_controller(self) -> None:
        flags = [f"--kubeconfig={self._kubeconfig}", "--controllers=resourcequota-controller", "--secure-port=0"]
        flags += ["--leader-elect=false", "--feature-gates=WatchListClient=false"]
        self._spawn("quota", self._programs.k8s / "kube-controller-manager", flags)

    async def start_controller(self, instance: str, settings: Json, images: Iterable[str]) -> None:
        """`settings` is a scenario's `controller`. It serves the workflows that are labelled with `instance`."""
        config = {
            "instanceID": instance,
            "metricsConfig": {"enabled": False},
            "nodeEvents": {"enabled": False},
            "images": {image: {"cmd": ["sh"]} for image in images},  # or else it asks a registry
            "artifactRepository": {"s3": {"bucket": "b", "endpoint": "127.0.0.1:9"}},
        } | {key: value for key, value in settings.items() if key != "transientErrorPattern"}
        config_map = {"metadata": {"name": instance}, "data": {"config": json.dumps(config)}}
        await self._api.call("POST", f"{CORE}/namespaces/default/configmaps", config_map)
        environment = {
            "TRANSIENT_ERROR_PATTERN": settings.get("transientErrorPattern", ""),
            "LEADER_ELECTION_DISABLE": "true",
            "DEFAULT_REQUEUE_TIME": "100ms",
            "RECENTLY_STARTED_POD_DURATION": "1s",
            "INFORMER_WRITE_BACK": "true",
            "KUBE_FEATURE_WatchListClient": "false",
            "KUBECONFIG": str(self._kubeconfig),
            "HOME": str(self._scratch),
            "TZ": "UTC",
            "GOGC": "400",
        }
        flags = [f"--kubeconfig={self._kubeconfig}", f"--configmap={instance}", "--executor-image=argoexec"]
        self._spawn(instance, self._programs.controller, [*flags, "--qps=500", "--burst=1000"], environment)

    def exited(self) -> list[Path]:
        """The logs of the processes that have ended by themselves."""
        return [self._logs / f"{name}.log" for name, process in self._processes.items() if process.poll() is not None]

    def _spawn(self, name: str, program: Path, flags: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        with (self._logs / f"{name}.log").open("w") as log:
            process = self._stack.enter_context(subprocess.Popen([program, *flags], stdout=log, stderr=log, env=env))
        self._stack.callback(process.kill)
        self._processes[name] = process

    async def _wait_for_api_server(self) -> None:
        for _ in range(_START_SECONDS):
            await asyncio.sleep(1)
            if self.exited():
                break
            with suppress(aiohttp.ClientError, ApiError):
                await self._api.call("GET", f"{CORE}/namespaces/default")
                return
        raise RuntimeError(f"The API server did not start. See apiserver.log and etcd.log in {self._logs}.")


def _kubeconfig() -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "local",
        "clusters": [{"name": "local", "cluster": {"server": ADDRESS, "insecure-skip-tls-verify": True}}],
        "users": [{"name": "local", "user": {"token": TOKEN}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local", "namespace": "default"}}],
    }
