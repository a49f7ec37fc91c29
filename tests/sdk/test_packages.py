"""The Swift package, the podspec and the privacy manifest."""

import json
import plistlib
import re
import shutil
import subprocess

import pytest

from support.folders import CHECKOUT
from support.tools import run_tool, tool

MANIFEST = "sdk/swift/Sources/PrivacyInfo.xcprivacy"
VERSION = re.search(r"project\(faultline VERSION (\S+)", (CHECKOUT / "CMakeLists.txt").read_text())

# CocoaPods is not packaged for Linux distributions. This notes what a podspec sets, and expands
# its patterns with Ruby's own glob.
READ_PODSPEC = """
require 'json'
require 'ostruct'
module Pod
  class Spec
    def initialize
      spec = OpenStruct.new
      def spec.dependency(*words) = self.depends_on = words
      yield spec
      %i[source_files exclude_files preserve_paths].each { |key| spec[key] = Dir.glob(spec[key]) }
      puts spec.to_h.to_json
    end
  end
end
load ARGV[0]
"""


@pytest.fixture
def swift(tmp_path):
    """Runs SwiftPM on a copy: it plans anew whenever anything changes in the package's folder."""
    for folder in ("cmake", "include", "sdk", "src"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    shutil.copy(CHECKOUT / "Package.swift", tmp_path)

    def run(*arguments):
        words = [tool("swift"), arguments[0], "--manifest-cache", "none", *arguments[1:]]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def read_podspec(name):
    return json.loads(run_tool(tool("ruby"), "-e", READ_PODSPEC, f"{name}.podspec", cwd=CHECKOUT))


@pytest.fixture(scope="module")
def podspec():
    return read_podspec("Faultline")


def test_swift_api(swift):
    result = swift("test", "--disable-swift-testing")
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"Executed [1-9]\d* tests, with 0 failures", result.stdout)
    assert "warning:" not in result.stdout + result.stderr


def test_swift_api_covers_the_c_one():
    header = (CHECKOUT / "include/faultline/sdk.h").read_text()
    functions = re.findall(r"^FAULTLINE_SDK_API[^;(]*\b(faultline_\w+)\(", header, re.MULTILINE)
    sources = "".join(path.read_text() for path in CHECKOUT.glob("sdk/swift/Sources/*.swift"))
    assert "faultline_sdk_start" in functions
    assert [name for name in functions if name not in sources] == []


def test_pod_and_package_hold_the_same_sources(podspec, swift):
    package = json.loads(swift("package", "describe", "--type", "json").stdout)
    packaged = {
        str((CHECKOUT / target["path"] / source).relative_to(CHECKOUT))
        for target in package["targets"]
        if target["name"] in ("CFaultline", "Faultline")
        for source in target["sources"]
    }
    podded = set(podspec["source_files"]) - set(podspec["exclude_files"])
    assert "sdk/crash/context/facts_darwin.c" in podded
    assert not [path for path in podded if "_linux" in path]

    def portable(paths):
        return {path for path in paths if not re.search(r"_(linux|darwin)|\.h$", path)}

    assert portable(podded) == portable(packaged)


@pytest.mark.parametrize("name", ["Faultline", "FaultlineGuard", "FaultlineReload"])
def test_pod_keeps_every_header_that_it_includes(name):
    podspec = read_podspec(name)
    kept = {*podspec["source_files"], *podspec["preserve_paths"]}
    roots = re.findall(r"SRCROOT\)/(\w+)", podspec["pod_target_xcconfig"]["HEADER_SEARCH_PATHS"])
    for path in kept:
        for header in re.findall(r'#include "(.+)"', (CHECKOUT / path).read_text()):
            folders = (*roots, path.rpartition("/")[0])
            assert kept & {f"{folder}/{header}" for folder in folders}, f"{path}: {header}"


def test_the_guards_pod_holds_them_all_and_needs_its_own_release():
    podspec = read_podspec("FaultlineGuard")
    podded = set(podspec["source_files"]) - set(podspec["exclude_files"])
    guards = {str(path.relative_to(CHECKOUT)) for path in CHECKOUT.glob("sdk/guard/**/*.c")}
    assert guards & podded == {path for path in guards if "_linux" not in path}
    assert podspec["depends_on"] == ["Faultline", VERSION[1]]


def test_a_release_has_nothing_that_leads_to_the_agent(tmp_path):
    podspec = read_podspec("FaultlineReload")
    flag = podspec["pod_target_xcconfig"]["OTHER_CFLAGS[config=Release]"].split()[-1]
    setting = f'.define("{flag[2:]}", .when(configuration: .release))'
    assert setting in (CHECKOUT / "Package.swift").read_text()

    def imports(*flags):
        options = ("-Os", "-D_GNU_SOURCE", "-Iinclude", "-Isdk", "-Isrc", *flags)
        output = tmp_path / "start.o"
        run_tool(tool("cc"), *options, "-c", "sdk/reload/start.c", "-o", output, cwd=CHECKOUT)
        return run_tool(tool("nm"), "-u", output)

    assert "fl_start_listening" in imports()
    assert "fl_start_listening" not in imports(flag)


def test_versions_agree(podspec):
    assert read_podspec("FaultlineReload")["version"] == VERSION[1]
    assert podspec["version"] == VERSION[1]
    assert f'let version = "{VERSION[1]}"' in (CHECKOUT / "Package.swift").read_text()


def test_privacy_manifest_is_shipped_and_gives_reasons(podspec):
    assert podspec["resource_bundles"] == {"Faultline": [MANIFEST]}
    manifest = plistlib.loads((CHECKOUT / MANIFEST).read_bytes())
    assert manifest["NSPrivacyTracking"] is False
    for api in manifest["NSPrivacyAccessedAPITypes"]:
        assert re.fullmatch(r"[0-9A-F]{4}\.1", *api["NSPrivacyAccessedAPITypeReasons"])
