"""The command says and stores the same on Windows as on Linux. Usage: windows.py LINUX_BINARY EXE [--light]"""

import difflib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

# A skill with a recording and an installed copy, all made on Linux.
FIXTURE: Path = Path(__file__).parent.parent / "tests/fixtures/written-by-3b2c9f3"
FAULTY: dict[str, str] = {
    "faulty/pot/SKILL.md": "---\nname: pot\ndescription: Boils.\nalowed-tools: Read\n---\nSee [it](references/Heat.md).\n",
    "faulty/pot/references/heat.md": "# Heat\nSee [this](#cold), and run `scripts/gone.py`.\n",
    "faulty/pot/evals/evals.json": '{"evals": [\n{"id": 1}]}\n',
    "faulty/more/pot/SKILL.md": "---\nname: pot\ndescription: Boils too.\n---\nBoil.\n",
}
MCP: list[dict[str, Any]] = [
    {"method": "initialize", "id": 1, "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "ci", "version": "1"}}},
    {"method": "notifications/initialized"},
    {"method": "resources/read", "id": 2, "params": {"uri": "skill://tea/references/times.md"}},
]  # fmt: skip


class Model(BaseHTTPRequestHandler):
    """Reads a file of the skill, and then answers."""

    def do_POST(self) -> None:
        request: dict[str, Any] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        arguments: str = json.dumps({"skill": "tea", "path": "references/times.md"})
        call: dict[str, Any] = {"id": "1", "function": {"name": "read_skill_resource", "arguments": arguments}}
        has_read: bool = request["messages"][-1]["role"] == "tool"
        message: dict[str, Any] = {"content": "3 minutes."} if has_read else {"tool_calls": [call]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def use(program: list[str], project: Path, url: str | None) -> Iterator[tuple[str, bool]]:
    """Each thing that the command says or stores, and whether it depends on the bytes of a skill."""

    def run(line: str, code: int, expected: str, stdin: str = "") -> str:
        command: list[str] = program + line.split()
        ran = subprocess.run(command, cwd=project, input=stdin, capture_output=True, text=True, timeout=120)
        said: str = f"$ {line}\n{ran.stdout}{ran.stderr}"
        assert ran.returncode == code and expected in said, f"{program} exits with {ran.returncode}\n{said}"
        return said

    for form in ["text", "short", "json", "sarif", "github"]:
        yield run(f"check faulty --format {form}", 1, "faulty/pot/evals/evals.json"), False
    yield run("check skills/tae/SKILL.md", 1, "skill_not_found"), False
    yield run("check faulty/pot --save-baseline known.json", 0, "saved"), False
    yield (project / "known.json").read_bytes().decode(), False
    yield run("check faulty/pot --baseline known.json", 0, "0 errors"), False
    yield run("check faulty/pot --fix", 0, "fixed"), False

    yield run("status skills --to installed", 0, "current"), False
    yield run("pack skills --target claude --out new", 0, "wrote"), False
    yield (project / "new/tea.skill").read_bytes().hex(), True
    if url:
        yield run("eval skills", 0, "1 passed; runs: 1 replayed"), False
        yield run("serve skills", 0, "Green: 3", "".join(json.dumps(it | {"jsonrpc": "2.0"}) + "\n" for it in MCP)), True
        run(f"eval skills --record --all --model openai/local --base-url {url}", 0, "1 recorded")
        recording: dict[str, Any] = json.loads((project / "skills/tea/evals/recordings/green.recording.json").read_text())
        yield json.dumps(recording, indent=1), False

    yield run("install skills --agent claude", 0, "installed"), False
    (project / "skills/tea/references/more.md").write_text("Black: 5 minutes.")
    for copies in ["--agent claude", "--to installed"]:
        yield run(f"install skills {copies}", 0, "updated"), False
    yield (project / ".claude/skills/.include-skill/tea.json").read_bytes().decode(), True
    (project / "installed/tea/SKILL.md").write_text("Mine.")
    yield run("install skills --to installed", 1, "was edited"), False
    yield run("uninstall skills --agent claude", 0, "removed"), False


def main() -> None:
    linux, windows = [os.path.abspath(sys.argv[1])], ["wine", os.path.abspath(sys.argv[2])]
    server: HTTPServer = HTTPServer(("127.0.0.1", 0), Model)
    Thread(target=server.serve_forever, daemon=True).start()
    url: str | None = None if "--light" in sys.argv else f"http://127.0.0.1:{server.server_port}/v1"
    with tempfile.TemporaryDirectory() as scratch:
        origin, project = Path(scratch, "origin"), Path(scratch, "project")
        shutil.copytree(FIXTURE, origin)
        for name, text in FAULTY.items():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            (origin / name).write_text(text)
        for line in ["init -q", "add .", "-c user.name=ci -c user.email=ci@example.com commit -qm Skills"]:
            subprocess.run(["git", *line.split()], cwd=origin, check=True)

        def transcript(program: list[str], crlf: bool) -> list[tuple[str, bool]]:
            shutil.rmtree(project, ignore_errors=True)
            subprocess.run(["git", "clone", "-q", "-c", f"core.autocrlf={crlf}", origin, project], check=True)
            assert (b"\r\n" in (project / "skills/tea/SKILL.md").read_bytes()) == crlf
            # A whole path starts with a drive on Windows, which is Z: under Wine.
            return [(text.replace(f"Z:{scratch}", scratch), is_bytes) for text, is_bytes in use(program, project, url)]

        expected: list[tuple[str, bool]] = transcript(linux, False)
        faults: list[str] = []
        for crlf in [False, True]:
            for (right, is_bytes), (got, _) in zip(expected, transcript(windows, crlf), strict=True):
                if not (crlf and is_bytes):
                    faults += difflib.unified_diff(right.split("\n"), got.split("\n"), "Linux", f"Windows, {crlf=}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"windows: {len(expected)} outputs of the command are as on Linux")


if __name__ == "__main__":
    main()
