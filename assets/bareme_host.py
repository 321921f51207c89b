"""Serves one Python function to Barème in JSON Lines: python bareme_host.py FILE FUNCTION."""

import asyncio
import functools
import importlib
import importlib.util
import inspect
import json
import os
import queue
import sys
import threading
import time
import traceback
from pathlib import Path

# The package's folder may be read-only or shared, and is no place for a cache.
sys.dont_write_bytecode, _was = True, sys.dont_write_bytecode
import bareme  # noqa: E402

sys.dont_write_bytecode = _was


class Context(dict):
    """Reads both as `context["id"]` and as `context.id`."""

    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Channel:
    """Takes over the standard streams' descriptors, so that not even C code or a child process can disturb them."""

    def __init__(self):
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.dup(1)
        self._lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def listen(self, receive):
        """Passes each request to `receive` from another thread, then None when there are no more."""

        def read():
            for line in self._requests:
                receive(json.loads(line))
            receive(None)

        threading.Thread(target=read, daemon=True).start()

    def send(self, message):
        # Escapes would make a text in French or Japanese count several times against the size limit.
        text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        data = memoryview(text.encode("utf-8", "backslashreplace") + b"\n")
        with self._lock:
            while data:
                data = data[os.write(self._replies, data) :]


class Exchange:
    """One request, as a block that replies with `result` or with what was raised, and with the spans."""

    def __init__(self, channel, request):
        self._channel = channel
        self._reply = {"request": request["request"]}
        self._spans = []
        self._collecting = bareme.collecting(self._spans)
        self._began = time.perf_counter()

    def __enter__(self):
        self._collecting.__enter__()
        return self

    def succeed(self, result):
        result = bareme.plain(without_status(result))
        if result is None:
            raise TypeError("the function returned None; return a text or a dict with an answer")
        fields = result if isinstance(result, dict) else {"answer": result}
        self._spans.extend(fields.pop("spans", None) or [])
        for key in ("answer", "sources", "lists", "citations"):
            for fault in faults_in(fields.get(key), key):
                raise TypeError(f"the function returned, as its {key}, {fault}")
        # The request's number goes first, so that a reply over the size limit is refused before its end.
        self._reply = {**self._reply, **fields, **self._reply}

    def __exit__(self, _kind, error, _frames):
        self._collecting.__exit__(None, None, None)
        if error is not None:
            self._reply["error"] = describe(error)
        self._channel.send({**self._reply, "spans": self._spans, "seconds": time.perf_counter() - self._began})
        return True


def without_status(result):
    """A web handler returns `body, status` or `body, status, headers`."""
    if type(result) is not tuple or len(result) not in (2, 3) or not isinstance(result[0], (str, dict)):
        return result
    body, status = result[:2]
    if not isinstance(status, int) or not (200 <= status <= 204 or 400 <= status <= 599):
        return result
    if status >= 400:
        raise RuntimeError(f"the function returned the HTTP status {int(status)}, with {body!r}")
    return body if isinstance(body, dict) else result


def faults_in(value, key):
    if isinstance(value, bareme.Unusable):
        yield value
    elif isinstance(value, bareme.Pieces) and key == "answer":
        yield "a stream or a generator; join its pieces, or yield them from the function itself"
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from faults_in(item, key)


def describe(error):
    """What was raised, then where in the user's code."""
    ours = (__file__, bareme.__file__, importlib.__file__)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename not in ours and not frame.filename.startswith("<frozen")]
    return "".join(traceback.format_exception_only(type(error), error) + traceback.format_list(theirs[-8:])).rstrip()


def load(path):
    """Imports a file as Python would find it: within its package if it has one, and beside its siblings."""
    root, package = path.parent, []
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, package = root.parent, [root.name, *package]
    sys.path[:0] = dict.fromkeys([str(path.parent), str(root), os.getcwd()])
    if package:
        return importlib.import_module(".".join([*package, path.stem]))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def find(module, name):
    try:
        function = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        function = None
    if callable(function):
        return function
    own = [key for key, item in vars(module).items() if inspect.isfunction(item) and item.__module__ == module.__name__]
    sys.exit(f'{Path(module.__file__).name} has no function "{name}"; it has: {", ".join(own) or "none"}')


def caller(function):
    """Calls the function for a request. A second parameter with a default, as in `k=5`, is not the context."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[1:]
    except ValueError:
        parameters = []
    named = next((one.name for one in parameters if one.name in ("context", "ctx")), None)
    second = parameters[0] if parameters else None
    if second and second.default is second.empty and second.kind <= second.POSITIONAL_OR_KEYWORD:
        return lambda request: function(request["input"], Context(request["context"]))
    return lambda request: function(request["input"], **({named: Context(request["context"])} if named else {}))


def serve_async(call, channel):
    async def answer(request):
        with Exchange(channel, request) as exchange:
            result = call(request)
            exchange.succeed("".join([part async for part in result]) if inspect.isasyncgen(result) else await result)

    async def serve():
        loop, requests, tasks = asyncio.get_running_loop(), asyncio.Queue(), set()
        channel.listen(lambda request: loop.call_soon_threadsafe(requests.put_nowait, request))
        while (request := await requests.get()) is not None:
            task = loop.create_task(answer(request))
            tasks.add(task)
            task.add_done_callback(tasks.discard)

    asyncio.run(serve())


def serve_sync(call, channel):
    """The main thread answers whenever it is free, so code that is bound to it works at a concurrency of 1."""
    for_main, main_is_free = queue.SimpleQueue(), threading.Semaphore()

    async def awaited(result):
        return await result

    def answer(request, done=lambda: None):
        with Exchange(channel, request) as exchange:
            try:
                result = call(request)
                if inspect.isawaitable(result):
                    result = asyncio.run(awaited(result))
                exchange.succeed("".join(result) if inspect.isgenerator(result) else result)
            finally:
                done()

    def receive(request):
        if request is None or main_is_free.acquire(blocking=False):
            for_main.put(request)
        else:
            threading.Thread(target=answer, args=(request,), daemon=True).start()

    channel.listen(receive)
    for request in iter(for_main.get, None):
        answer(request, main_is_free.release)


def main():
    path, name = Path(sys.argv[1]), sys.argv[2]
    sys.argv = [str(path)]
    channel = Channel()
    try:
        function = find(load(path), name)
    except Exception as error:
        sys.exit(describe(error))
    kinds = (inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    is_async = any(test(one) for test in kinds for one in (function, function.__call__))
    channel.send({"ready": True})
    (serve_async if is_async else serve_sync)(caller(function), channel)


if __name__ == "__main__":
    main()
