"""Prints the figures that `make bench` saved, as Markdown."""

import argparse
import json
import re
from pathlib import Path


def describe_machine(machine):
    processor = machine["cpu"]
    return (
        f"{processor.get('brand_raw', machine['machine'])}, {processor['count']} processors, "
        f"{machine['memory_bytes'] / 2**30:.0f} GiB; {machine['system']}, "
        f"Python {machine['python_version']}."
    )


def show_time(seconds):
    value, unit = (seconds, "s") if seconds >= 1 else (1000 * seconds, "ms")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def cells(case):
    extra = case["extra_info"]
    seconds = extra.get("seconds", case["stats"]["min"])
    name = case["param"] or case["name"].removeprefix("test_").replace("_", " ")
    parts = [extra["label"]] if "label" in extra else []
    row = {"Case": ", ".join([*parts, *re.split(r"(?<=\w)-", name)]), "Time": show_time(seconds)}
    if "allowed_bytes" in extra:
        row["Allowed"] = f"{extra['allowed_bytes'] / 2**20:,.0f} MiB"
    if "peak_bytes" in extra:
        row["Peak memory"] = f"{extra['peak_bytes'] / 2**20:,.0f} MiB"
    if "rival_seconds" in extra:
        row["Other commit's time"] = show_time(extra["rival_seconds"])
        row["Other commit's memory"] = f"{extra['rival_bytes'] / 2**20:,.0f} MiB"
        row["Ratio of times"] = f"{seconds / extra['rival_seconds']:.2f}"
    if "bytes_moved" in extra:
        row["Rate"] = f"{extra['bytes_moved'] / seconds / 1e6:,.0f} MB/s"
    return row


def table(rows):
    heads = list(dict.fromkeys(head for row in rows for head in row))
    lines = [heads, ["---", *["---:"] * (len(heads) - 1)]]
    lines += [[row.get(head, "") for head in heads] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="?", type=Path, default="build/bench.json")
    figures = json.loads(parser.parse_args().figures.read_text("utf-8"))
    groups = {}
    for case in figures["benchmarks"]:
        groups.setdefault(case["group"], []).append(cells(case))
    print(describe_machine(figures["machine_info"]))
    for group, rows in groups.items():
        print(f"\n### {group[0].upper()}{group[1:]}\n\n{table(rows)}")


if __name__ == "__main__":
    main()
