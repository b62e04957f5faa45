"""`hedgerow serve` on loopback, beside an empty Starlette handler and zen-engine under the same uvicorn.

    pip install starlette clipspy zen-engine
    python benchmarks/service.py [--requests N]

A time is the processor time of the server and its workers for one request, read from /proc, so it needs Linux.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random

from networks import network, network_text
from timing import hardware, row, seconds

import hedgerow
from hedgerow.service import server

EXAMPLES = Path(__file__).parent.parent / "examples"
CONSULTED = "tibial", "hepatitis", "dermatology", EXAMPLES / "sick_child.rules"
REVIEW = EXAMPLES / "medication_review.rules"


def thousand_rules():
    return network(1_000, Random(0))


def serve_peers():
    from peers import zen_network
    from starlette.applications import Starlette
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    _, goals, concluded = thousand_rules()
    evaluate = zen_network(goals, concluded)

    async def empty(request):
        await request.json()
        return JSONResponse({})

    async def zen(request):
        return JSONResponse(dict(zip(goals, evaluate((await request.json())["answers"]), strict=True)))

    listener = server.listen("127.0.0.1", 0)
    print(server.address(listener), file=sys.stderr, flush=True)
    server.serve(Starlette(routes=[Route(f"/{x.__name__}", x, methods=["POST"]) for x in (empty, zen)]), listener)


class Server:
    def __init__(self, process):
        self.pid, self.port = process.pid, int(re.search(r":(\d+)", process.stderr.readline())[1])

    def _family(self):
        tasks = Path(f"/proc/{self.pid}/task").iterdir()
        return [self.pid, *(child for task in tasks for child in (task / "children").read_text().split())]

    def seconds(self):
        tasks = (task for pid in self._family() for task in Path(f"/proc/{pid}/task").iterdir())
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def megabytes(self):
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self._family())
        return sum(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) for status in statuses) / 1024

    def post(self, path, cases, clients=8):
        """The body of the reply to each case. Each client keeps one connection."""
        bodies, replies = [json.dumps({"answers": case}).encode() for case in cases], [b""] * len(cases)

        async def client(first):
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            for index in range(first, len(bodies), clients):
                head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(bodies[index])}\r\n\r\n"
                writer.write(head.encode() + bodies[index])
                head = await reader.readuntil(b"\r\n\r\n")
                replies[index] = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
                assert head.startswith(b"HTTP/1.1 200"), replies[index]
            writer.close()

        async def everyone():
            await asyncio.gather(*map(client, range(clients)))

        asyncio.run(everyone())
        return replies

    def cost(self, path, cases):
        start = self.seconds()
        self.post(path, cases)
        return (self.seconds() - start) / len(cases)


@contextmanager
def started(*words):
    with subprocess.Popen([sys.executable, *map(str, words)], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def costs(*loads):
    """The least of five rounds. The loads take turns, so that a busy spell slows them all alike."""
    turns = [[host.cost(path, cases) for host, path, cases in loads] for _ in range(5)]
    return [min(column) for column in zip(*turns, strict=True)]


def some_answer(declared, random):
    if declared.is_date:
        return "2026-01-15"
    if declared.is_quantity:
        low, high = declared.range or (0, 100)
        return round(random.uniform(low, high), 0 if declared.is_whole else 2)
    return random.choice(declared.values or (False, False, True))


def steps(ours, peers, origin):
    book, random, given, cases = hedgerow.load(origin), Random(0), {}, []
    consultation = book.consult()
    while question := consultation.question:
        given = given | {question.name: some_answer(question.declaration.type, random)}
        consultation.answer(given[question.name])
        cases.append(given)

    def in_python():
        consultation = book.consult()
        for answer in given.values():
            consultation.answer(answer)
            consultation.result.as_json()

    name, many, own = Path(origin).stem, cases * (200 // len(cases)), seconds(in_python) / len(cases)
    api, page, empty = costs(
        (ours, f"/api/{name}/consult", many), (ours, f"/-/{name}/step", many), (peers, "/empty", many)
    )
    row(f"{name}, a step by the API", api * 1e3, (empty + own) * 1e3, "empty + Python", "ms")
    row(f"{name}, a step of the page", page * 1e3, (empty + own) * 1e3, "empty + Python", "ms")


def main(requests):
    print(hardware())
    inputs, goals, concluded = thousand_rules()
    random, text = Random(0), network_text(inputs, goals, concluded)
    cases = [{name: round(random.random(), 3) for name in inputs} for _ in range(1_000)]
    with ExitStack() as stack:
        rules = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "network.rules"
        rules.write_text(text)
        (worded := rules.with_stem("worded")).write_text(re.sub(r"cf [\d.]+", r'\g<0> because "It fired."', text))
        ours = stack.enter_context(started("-m", "hedgerow", "serve", rules, worded, *CONSULTED, REVIEW, "--port", 0))
        peers = stack.enter_context(started(__file__, "--peers"))

        drugs = [{"takes": ["warfarin", "ibuprofen", "tramadol"], "dose": {"tramadol": n}} for n in range(1_000)]
        for origin, some in (rules, cases), (REVIEW, drugs):
            replies, book = ours.post(f"/api/{origin.stem}/run", some, clients=100), hedgerow.load(origin)
            for case, reply in zip(some, map(json.loads, replies), strict=True):
                for name, goal in book.run(case).as_json()["goals"].items():
                    assert abs((reply["goals"][name]["value"] or 0) - (goal["value"] or 0)) < 1e-9
        print("100 clients at once: no error, and each reply is that of its own case")

        path = "/api/network/run"
        run, empty, zen = costs((ours, path, cases), (peers, "/empty", cases), (peers, "/zen", cases[:200]))
        row("1,000 rules, run", 1 / run, 1 / empty, "empty handler")
        row("1,000 rules, run", 1 / run, 1 / zen, "zen-engine")
        partial = [{name: x for name, x in case.items() if random.random() > 0.1} for case in cases[:100]]
        reasoned, unsettled = costs((ours, "/api/worded/run", cases[:200]), (ours, path, partial))
        row("1,000 rules with a because, run", 1 / reasoned, 1 / empty, "empty handler")
        row("1,000 rules, run with a tenth unknown", 1 / unsettled, 1 / empty, "empty handler")
        (review,) = costs((ours, "/api/medication_review/run", drugs[:200]))
        row("medication_review, run by a worker", 1 / review, 1 / empty, "empty handler")
        for origin in CONSULTED:
            steps(ours, peers, origin)

        before = ours.megabytes()
        for _ in range(requests // len(cases)):
            ours.post(path, [case | {inputs[0]: random.random()} for case in cases], clients=100)
        row(f"memory after {requests:,} requests", ours.megabytes(), before, "before them", "MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--requests", type=int, default=100_000, help="how many the test of memory makes")
    parser.add_argument("--peers", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    serve_peers() if arguments.peers else main(arguments.requests)
