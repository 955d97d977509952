"""How long ten visitors wait for each edit while one more sends the worst inputs we know.

Run `python -m benchmarks.visitors`. It starts its own server on loopback. The visitors speak Bokeh's protocol with no
browser, since eleven browsers on one machine would measure the machine.
"""

import asyncio
import json
import multiprocessing
import re
import statistics
import time
from itertools import count

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from benchmarks import hostile
from playground.app import lessons
from tests.browser.launch import serving

TYPISTS = 10
BETWEEN_KEYS = 0.2  # seconds from an answer to the next key
EACH_INPUT = 6  # seconds

WORST = {
    "nothing": None,
    "loops nested ten deep": hostile.nested_loops(),
    "10,000 pods": hostile.loop(10_000),
    "costly expressions": hostile.costly_expressions(),
    "an alias bomb": hostile.alias_bomb(),
    "4 MB of YAML": hostile.many_templates(),
}


class Visitor:
    @classmethod
    async def connect(cls, address):
        self = cls()
        html = (await AsyncHTTPClient().fetch(address)).body.decode()
        token = re.search(r'"token":"([^"]+)"', html)[1]
        self.bridge = re.search(r'class="visually-hidden">\s*<div id="[^"]+" data-root-id="([^"]+)"', html)[1]
        request = HTTPRequest(address.replace("http", "ws", 1) + "ws", headers={"Origin": address.rstrip("/")})
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**28)
        self.socket.protocol.set_nodelay(True)  # as browsers do
        self.ids = count()
        await self.wait_for("ACK")
        self.send("PULL-DOC-REQ", {})
        await self.wait_for('"roots"')
        self.event("document_ready")
        self.act("start", link="", own=None, latest=None)
        await self.wait_for("attempt-1")
        return self

    def send(self, kind, content):
        for frame in ({"msgid": str(next(self.ids)), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(frame))

    def event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        self.send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    def act(self, action, **args):
        message = json.dumps({"view": "session", "action": action, "args": args, "number": 0})
        self.event("data_event", model={"id": self.bridge}, data=message)

    async def wait_for(self, text):
        while True:
            frame = await asyncio.wait_for(self.socket.read_message(), 120)
            if frame is None:
                raise ConnectionError("The server closed the connection.")
            if isinstance(frame, str) and text in frame:
                return


async def type_once(visitor, size):
    visitor.act("edit", text=lessons.opening().manifest.replace("? 4", f"? {size}"), revision=1)
    await visitor.wait_for(f">{size}Gi<")


async def type_until(visitor, end, sizes):
    """Seconds from each edit to the table that shows it."""
    waits = []
    while (start := time.monotonic()) < end:
        await type_once(visitor, next(sizes))
        waits.append(time.monotonic() - start)
        await asyncio.sleep(BETWEEN_KEYS)
    return waits


async def send_worst_inputs(address, pipe):
    """Each time with a new comment, so that no cache helps."""
    visitor, sizes = await Visitor.connect(address), count(10)
    for text in WORST.values():
        pipe.send("ready")
        await asyncio.to_thread(pipe.recv)
        for _ in range(2 if text else 0):
            visitor.act("edit", text=f"{text}# {time.monotonic()}\n", revision=1)
            await asyncio.sleep(EACH_INPUT / 2)
        await type_once(visitor, next(sizes))


def run_heavy_visitor(address, pipe):
    asyncio.run(send_worst_inputs(address, pipe))


async def measure(address):
    """The heavy visitor has its own process, so that its time to encode megabytes is not counted as the server's."""
    context = multiprocessing.get_context("spawn")
    pipe, child_pipe = context.Pipe()
    heavy_visitor = context.Process(target=run_heavy_visitor, args=(address, child_pipe), daemon=True)
    heavy_visitor.start()
    child_pipe.close()
    typists, sizes = [await Visitor.connect(address) for _ in range(TYPISTS)], count(10)
    for name in WORST:
        await asyncio.to_thread(pipe.recv)
        pipe.send("go")
        end = time.monotonic() + EACH_INPUT
        each = await asyncio.gather(*(type_until(visitor, end, sizes) for visitor in typists))
        waits = [1000 * wait for waits in each for wait in waits]
        median, high = statistics.median(waits), statistics.quantiles(waits, n=20, method="inclusive")[-1]
        print(
            f"beside {name:22} {len(waits):4} edits: median {median:4.0f} ms, "
            f"95th percentile {high:4.0f} ms, longest {max(waits):4.0f} ms"
        )
    await asyncio.to_thread(heavy_visitor.join)


if __name__ == "__main__":
    with serving() as (_, address):
        asyncio.run(measure(address))
