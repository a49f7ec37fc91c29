#!/usr/bin/env bash
# Type-checks the Swift that only Apple's systems compile, against the stand-in modules in swift/.
# Usage: check-swift.sh BUILD_DIR
set -euo pipefail

if [[ -z ${CI:-} ]] && ! command -v swiftc >/dev/null; then
    echo "check-macos: skipped the Swift files, as swiftc is not installed"
    exit
fi

out=$1/macos/swift
rm -rf "$out"
mkdir -p "$out"

touch "$out/ObjectiveC.swift"
for source in scripts/darwin/swift/{Combine,SwiftUI,XCTest}.swift; do
    module=$(basename "$source" .swift)
    swiftc -emit-module -I "$out" -module-name "$module" "$source" -o "$out/$module.swiftmodule"
done
swiftc -emit-module -parse-as-library -module-name ObjectiveC "$out/ObjectiveC.swift" \
    -o "$out/ObjectiveC.swiftmodule"

check() {
    swiftc -typecheck -parse-as-library -warnings-as-errors -I "$out" "$@"
}

cat >"$out/Screen.swift" <<'END'
import SwiftUI
struct Screen: View {
    @ObservesReload var reloads
    var body: some View { AnyView(self).reloadable() }
}
END
for configuration in DEBUG RELEASE; do
    check -D "$configuration" -import-objc-header include/faultline/reload.h -Xcc -Iinclude \
        sdk/swift/Reload/*.swift "$out/Screen.swift"
done
echo "check-macos: type-checked the SwiftUI helper"

# The runner is a string in the command.
sed -n '/^static const char runner/,/";$/s/^ *"\(.*\)\\n";\?$/\1/p' src/reload/swift/xctest.c |
    sed 's/\\\(.\)/\1/g' >"$out/Runner.swift"
cat >>"$out/Runner.swift" <<'END'
class Cases: XCTestCase { func testOne() throws {} }
func rerun() {
    var tests: [XCTestCase] = []
    add(&tests, "testOne", Cases.testOne)
    run(tests)
}
END
check "$out/Runner.swift"
echo "check-macos: type-checked the XCTest runner"
