"""Times vault-memory and basic-memory on the same notes, both searching by words.

python -m tests.benchmarks.speed_peer BASIC_MEMORY_EXECUTABLE [--sizes N ...]
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.benchmarks import workload
from tests.benchmarks.workload import Prose
from tests.support import COMMAND

RUNS = 30
QUIET_PEER = {
    "BASIC_MEMORY_NO_PROMOS": "1",  # also turns its analytics off
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
    "HF_HUB_OFFLINE": "1",  # without its model it embeds nothing
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


@dataclass(frozen=True)
class Product:
    name: str
    executable: str
    index_command: tuple[str, ...]
    search_command: tuple[str, ...]
    search_tool: str
    sign_of_hits: str
    add_tool: str
    addition: Callable[[str], dict]

    def seconds(self, *arguments):
        started = time.perf_counter()
        subprocess.run([self.executable, *arguments], capture_output=True, check=True)
        return time.perf_counter() - started


async def over_mcp(product, prose):
    """The median milliseconds of a search and of an addition."""

    async def timed(tool, arguments, expected):
        started = time.perf_counter()
        result = await session.call_tool(tool, arguments)
        assert not result.is_error, result
        assert expected in result.content[0].text.lower(), result
        return (time.perf_counter() - started) * 1000

    server = StdioServerParameters(command=product.executable, args=["mcp"], env=dict(os.environ))
    async with stdio_client(server, errlog=subprocess.DEVNULL) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await asyncio.sleep(30)  # for any scan at start-up
        words = prose.rng.sample(prose.words[100:200], RUNS)
        searches = [await timed(product.search_tool, {"query": word}, product.sign_of_hits) for word in words]
        adds = [await timed(product.add_tool, product.addition(prose.note()), ".md") for _ in range(RUNS)]
    return median(searches), median(adds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=shutil.which)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000])
    options = parser.parse_args()
    products = [
        Product(
            name="vault-memory",
            executable=COMMAND[0],
            index_command=("reindex",),
            search_command=("search",),
            search_tool="memory_search",
            sign_of_hits="<memory-context",
            add_tool="memory_add",
            addition=lambda text: {"target": "memory", "content": text, "tier": "extended"},
        ),
        Product(
            name="basic-memory",
            executable=options.peer,
            index_command=("reindex", "--search"),
            search_command=("tool", "search-notes"),
            search_tool="search_notes",
            sign_of_hits="permalink",
            add_tool="write_note",
            addition=lambda text: {"title": text[:60], "content": text, "directory": "new"},
        ),
    ]
    for size in options.sizes:
        with workload.empty_home() as scratch:
            os.environ.update(QUIET_PEER)
            shutil.copytree(workload.filled_vault(size, scratch).path / "memory", scratch / "basic-memory")
            for product in products:
                prose, indexing = Prose(1), product.seconds(*product.index_command)
                command = median(product.seconds(*product.search_command, prose.word()) for _ in range(5))
                search, add = asyncio.run(over_mcp(product, prose))
                print(
                    f"{size:,} notes, {product.name}: indexing {indexing:.1f} s, command {command:.2f} s, "
                    f"MCP search {search:.1f} ms, MCP add {add:.0f} ms",
                    flush=True,
                )


if __name__ == "__main__":
    main()
