"""Stand-ins for three clouds, on loopback. Each speaks its cloud's API to the real plugin, records
every job, and runs it in an empty folder from an environment installed as the Dockerfile says."""

import base64
import json
import os
import re
import shlex
import subprocess
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import parse_qs, urlsplit

import pytest

IMAGE = "graphkin:test"


@dataclass
class Submission:
    command: str
    cores: float
    megabytes: int
    seconds: int | None
    image: str = IMAGE
    process: subprocess.Popen | None = None
    log: Path | None = None

    @property
    def rules(self):
        targets = re.search(r"--target-jobs (.*?) --allowed-rules", self.command)[1]
        return Counter(target.partition(":")[0] for target in shlex.split(targets))

    @property
    def status(self):
        return self.process.poll()


class ApiError(Exception):
    """An HTTP status other than 200, and its message."""


class Cloud:
    def __init__(self, node, scratch):
        self.node, self.scratch, self.jobs = node, scratch, {}
        self.starve = set()  # rules whose next job runs out of memory
        self.outage_count = 0  # of status requests that are still to fail

    def get_job(self, name):
        if self.outage_count:
            self.outage_count -= 1
            raise ApiError(503, "The service is currently unavailable.")
        return self.jobs[name]

    def start(self, name, job, arguments, variables, directory=None):
        directory = directory or mkdtemp(dir=self.scratch)
        if starved := self.starve & job.rules.keys():
            self.starve -= starved
            arguments = ["/bin/sh", "-c", 'ulimit -v 30000; exec "$@"', "-", *arguments]
        env = self.node | {"HOME": directory} | variables
        job.log = Path(self.scratch, f"{len(self.jobs)}.log")
        with job.log.open("w") as log:
            job.process = subprocess.Popen(
                arguments, cwd=directory, env=env, stdout=log, stderr=log
            )
        self.jobs[name] = job

    def pop_submissions(self):
        """The submissions since the last call."""
        jobs, self.jobs = list(self.jobs.values()), {}
        return jobs


class Kubernetes(Cloud):
    def connect(self, address):
        self.next_failure = None  # "evicted" or "deleted", for the next job that fails
        config = {
            "clusters": [{"name": "c", "cluster": {"server": address}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "current-context": "c",
        }
        (self.scratch / "kube.json").write_text(json.dumps(config))
        return [], {"KUBECONFIG": str(self.scratch / "kube.json")}

    def handle_request(self, method, path, body):
        if method == "POST" and path.endswith("/secrets"):
            self.secrets = {
                key: base64.b64decode(text).decode() for key, text in body["data"].items()
            }
        elif method == "POST":
            (box,) = body["spec"]["template"]["spec"]["containers"]
            requested = box["resources"]["requests"]
            assert int(requested["ephemeral-storage"][:-1]) <= 10_000
            cores = round(int(requested["cpu"][:-1]) / 950, 2)  # the plugin leaves the node 5%
            job = Submission(
                box["args"][-1], cores, int(requested["memory"][:-1]), None, box["image"]
            )
            keys = {item["name"]: item["valueFrom"]["secretKeyRef"]["key"] for item in box["env"]}
            variables = {name: self.secrets[key] for name, key in keys.items()}
            self.start(body["metadata"]["name"], job, box["command"] + box["args"], variables)
        elif method == "GET":
            return self.handle_query(urlsplit(path).path, parse_qs(urlsplit(path).query))
        return {}

    def handle_query(self, path, query):
        if path.endswith("/status"):
            status = self.get_job(name := path.split("/")[-2]).status
            if status and self.next_failure == "deleted":
                self.next_failure = None
                raise ApiError(404, f'jobs.batch "{name}" not found')
            return {"status": {} if status is None else {"failed" if status else "succeeded": 1}}
        if path.endswith("/log"):
            if query.get("previous", ["false"])[0].lower() == "true":  # no pod here ever restarts
                raise ApiError(400, 'previous terminated container "snakemake" not found')
            if self.next_failure == "evicted":
                self.next_failure = None
                raise ApiError(400, 'container "snakemake" is not available')
            return self.jobs[path.split("/")[-2].removesuffix("-pod")].log.read_text()
        name = query["labelSelector"][0].removeprefix("job-name=")
        status = self.jobs[name].status
        container = {"name": "snakemake", "image": IMAGE, "imageID": "", "restartCount": 0}
        container["ready"] = is_running = status is None or self.next_failure == "deleted"
        container["state"] = {"running": {}} if is_running else {"terminated": {"exitCode": status}}
        pod = {"metadata": {"name": f"{name}-pod"}, "status": {"containerStatuses": [container]}}
        return {"items": [pod]}


class AwsBatch(Cloud):
    def connect(self, address):
        self.definitions, self.definition_names = {}, {}
        options = ["--aws-batch-region=r", "--aws-batch-job-queue=q", "--aws-batch-job-role=j"]
        keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
        return options, {"AWS_ENDPOINT_URL_BATCH": address, **keys}

    def handle_request(self, method, path, body):
        if path.endswith("/registerjobdefinition"):
            self.definitions[f"{body['jobDefinitionName']}:1"] = body
            return {"jobDefinitionName": body["jobDefinitionName"], "revision": 1}
        if path.endswith("/submitjob"):
            definition = self.definitions[body["jobDefinition"]]
            box, seconds = (
                definition["containerProperties"],
                definition["timeout"]["attemptDurationSeconds"],
            )
            requested = {item["type"]: int(item["value"]) for item in box["resourceRequirements"]}
            job = Submission(
                box["command"][-1], requested["VCPU"], requested["MEMORY"], seconds, box["image"]
            )
            variables = {item["name"]: item["value"] for item in box["environment"]}
            self.definition_names[body["jobName"]] = body["jobDefinition"]
            self.start(body["jobName"], job, box["command"], variables)
            return {"jobName": body["jobName"], "jobId": body["jobName"]}
        if path.endswith("/describejobs"):
            status = self.get_job(name := body["jobs"][0]).status
            job = {"jobName": name, "jobDefinition": self.definition_names[name]}
            job["status"] = {None: "RUNNING", 0: "SUCCEEDED"}.get(status, "FAILED")
            if status is not None:
                job["container"] = {"exitCode": status}
                job["statusReason"] = "Essential container in task exited"
            return {"jobs": [job]}
        if path.endswith("/deregisterjobdefinition"):
            del self.definitions[body["jobDefinition"]]
        return {}


class GoogleBatch(Cloud):
    def connect(self, address):
        return ["--googlebatch-project=p", "--googlebatch-region=r"], {"STAND_IN": address}

    def handle_request(self, method, path, body):
        if method == "GET":
            status = self.get_job(urlsplit(path).path.split("/")[-1]).status
            state = {None: "RUNNING", 0: "SUCCEEDED"}.get(status, "FAILED")
            event = {"type": "STATUS_CHANGED", "eventTime": "2027-01-01T00:00:00.123456789Z"}
            event["description"] = f"Job state is set to {state}."
            return {"status": {"state": state, "statusEvents": [event]}}
        name, directory = re.search("jobId=([^&]+)", path)[1], mkdtemp(dir=self.scratch)
        task = json.loads(
            json.dumps(body["taskGroups"][0]["taskSpec"]).replace("/tmp/workdir", directory)
        )
        *scripts, _, last = task["runnables"]
        for runnable in scripts:  # a task ends at the first runnable that fails
            script = ["bash", "-c", runnable["script"]["text"]]
            subprocess.run(script, cwd=directory, capture_output=True, check=True)
        box, requested = last["container"], task["computeResource"]
        machine = body["allocationPolicy"]["instances"][0]["policy"]["machineType"]
        assert int(machine.removeprefix("e2-highmem-")) * 8192 > int(requested["memoryMib"])
        job = Submission(
            scripts[0]["script"]["text"].partition("# https")[0],
            int(requested["cpuMilli"]) / 1000,
            int(requested["memoryMib"]),
            int(task["maxRunDuration"][:-1]),
            box["imageUri"],
        )
        self.start(
            name,
            job,
            [box["entrypoint"], *box["commands"]],
            last["environment"]["variables"],
            directory,
        )
        return {"name": f"projects/p/locations/r/jobs/{name}"}


CLOUDS = {"kubernetes": Kubernetes, "aws-batch": AwsBatch, "google-batch": GoogleBatch}


@pytest.fixture
def bucket(need):
    need(find_spec("moto") and find_spec("snakemake_storage_plugin_s3"), "the dev extra")
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    session = boto3.Session("test", "test", region_name="us-east-1")
    made = session.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="study")
    made.objects.delete()
    yield made, endpoint
    server.stop()


@pytest.fixture
def cloud(request, bucket, image, path_without_compiler, tmp_path):
    """The stand-in for `request.param`. Its `launch` runs a project there."""
    stored, endpoint = bucket
    offline = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint,
        "no_proxy": "127.0.0.1",
    }
    # A node has no pip, and rounds as this machine does.
    node = offline | {"PATH": f"{image}:{path_without_compiler}", "PIP_NO_INDEX": "1"}
    node |= {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")}
    (tmp_path / "nodes").mkdir()
    stand_in = CLOUDS[request.param](node, tmp_path / "nodes")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                code, reply = (
                    200,
                    stand_in.handle_request(self.command, self.path, json.loads(body or "{}")),
                )
            except ApiError as error:
                code, message = error.args
                reply = {"message": message, "error": {"code": code, "message": message}}
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        do_GET = do_DELETE = do_POST

        def log_message(self, *_):
            pass

    def launch(project, *words, image=IMAGE, env=None, **how):
        storage = [
            "--default-storage-prefix=s3://study/run",
            f"--storage-s3-endpoint-url={endpoint}",
        ]
        words = [
            "--profile",
            request.param,
            "--seconds-between-status-checks=1",
            *storage,
            *options,
            *words,
        ]
        keys = {f"SNAKEMAKE_STORAGE_S3_{kind}_KEY": "test" for kind in ("ACCESS", "SECRET")}
        if request.param == "google-batch":
            project.program = [Path(__file__).with_name("google_launcher.py"), "run", "--full-log"]
        variables = offline | keys | connection_variables | (env or {})
        words += [f"--container-image={image}"] * bool(image)
        return project.run(*words, env=variables, **how)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options, connection_variables = stand_in.connect(f"http://127.0.0.1:{server.server_port}")
        stand_in.launch, stand_in.bucket = launch, stored
        yield stand_in
        server.shutdown()


@pytest.fixture
def submission():
    return Submission
