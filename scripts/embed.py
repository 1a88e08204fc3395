#!/usr/bin/env python3
"""Writes the C source of a table of files, as src/kernels/embedded.h describes it."""
import argparse
import hashlib
from pathlib import Path


def array(name, file):
    """The digest is for ccache, whose older releases do not notice that a file behind #embed has changed."""
    return (f"/* {hashlib.sha256(file.read_bytes()).hexdigest()} */\n"
            f'alignas(64) static const unsigned char {name}[] = {{\n#embed "{file.resolve()}" suffix(,)\n0}};')


def source(symbol, files):
    arrays, rows = [], []
    for index, file in enumerate(files):
        arrays.append(array(f"file_{index}", file))
        rows.append(f'    {{"{file.stem}", (const char *)file_{index}, sizeof file_{index} - 1}},')
    return "\n".join(['#include "kernels/embedded.h"', *arrays, f"const Embedded {symbol}[] = {{", *rows,
                      "    {},", "};", ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the C file to write")
    parser.add_argument("symbol", help="the name of the table")
    parser.add_argument("files", type=Path, nargs="*", help="each is named by its file name, less the suffix")
    args = parser.parse_args()
    args.output.write_text(source(args.symbol, args.files))


if __name__ == "__main__":
    main()
