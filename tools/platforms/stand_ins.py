"""Prints a cargo configuration with which the workspace can be type-checked for a target: stand_ins.py TARGET

Its C and C++ would take that system's own compiler. Nothing is linked, so each crate that builds some is given what its
build for this system has made.
"""

import json
import subprocess
import sys


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], stdout=subprocess.PIPE, text=True, check=True).stdout


def main(target: str) -> None:
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    native = {
        package["id"]: package["links"] for package in packages if package["name"].endswith(("-sys", "-sys-2", "ring"))
    }
    built = map(
        json.loads, cargo("build", "--workspace", "--all-targets", "--quiet", "--message-format=json").splitlines()
    )
    for script in (message for message in built if message["reason"] == "build-script-executed"):
        # Only those that have built a library. Of the others, some are for this system alone.
        if (links := native.get(script["package_id"])) and script["linked_paths"]:
            print(f"[target.{target}.{json.dumps(links)}]")
            print(f"rustc-cfg = {json.dumps(script['cfgs'])}")
            for name, value in [*script["env"], ("OUT_DIR", script["out_dir"])]:
                print(f"rustc-env.{name} = {json.dumps(value, ensure_ascii=False)}")


if __name__ == "__main__":
    main(sys.argv[1])
