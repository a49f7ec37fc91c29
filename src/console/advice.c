#include "console/advice.h"

#include <stdatomic.h>

enum { MAX_PHRASES = 6 };

typedef struct {
    const char *phrases[MAX_PHRASES]; /* of the message, in any letter case */
    const char *advice;
} remedy;

/* The first that matches is used, so a cause stands above what it leads to. */
static const remedy remedies[] = {
    /* These have advice of their own. */
    {{"; give ", ": give ", ". Give ", " upgrade it, or ", "relaunch", "so build again"}, NULL},
    {{"keep the output unfiltered"}, NULL},

    /* The system. */
    {{"'': No such file"}, "the path is empty, so see whether a variable is unset"},
    {{"xcrun: No such file"}, "run this on a Mac that has Xcode"},
    {{"so it cannot be run"}, "name a program on the PATH, or an executable file such as ./app"},
    {{"Address already in use"}, "stop what listens there, or choose another port with --listen"},
    {{"cannot listen on "}, "choose an address of this machine and a free port, with --listen"},
    {{"No such file or directory", ": no such file", "not a folder that can be read",
      "folder is not there"},
     "check the path"},
    {{"Permission denied", "Operation not permitted", "Read-only file system"},
     "check its permissions, or choose another path"},
    {{"Is a directory", "not a regular file"}, "name a file"},
    {{"Not a directory", "File exists"}, "a file stands where a folder should, so choose another"},
    {{"No space left", "quota exceeded"}, "free some space, or write to another disk"},
    {{"File too large", "Too many open files"}, "raise the limit with ulimit"},
    {{"out of memory", "Cannot allocate memory", "cannot start a thread"},
     "free some memory, or work on less at once"},
    {{"on a booted simulator"}, "boot it, and install the app with `xcrun simctl install`"},
    {{"which could not be loaded"}, "install that library"},
    {{"kafka.brokers is not set"}, "give the cluster's settings with --config"},
    {{"libcrypto could not", "the system gave no random bytes"},
     "check the installation of OpenSSL"},
    {{"neither XDG_CACHE_HOME nor HOME", " is not set", "_RELATIVE_URI is set"},
     "set it in the environment"},
    {{"this system cannot convert"}, "save it as UTF-8"},

    /* Servers. */
    {{"status 401", "status 403", "the token is empty"}, "check the token or the credentials"},
    {{"status 413"}, "raise upload_max_bytes on the server, and the limit of any proxy"},
    {{"status 429", "status 502", "status 503", "status 504"}, "try again later"},
    {{"status 500", "did not confirm its UUID"}, "see the server's log"},
    {{"SSL certificate"}, "check the address, and that this machine trusts its certificate"},
    {{"connect to ", "resolve host", "timed out", "Connection refused",
      "not that of a Faultline server"},
     "check the address, and that the server runs"},
    {{"another server uses"}, "stop it, or choose another folder with --data"},
    {{"not a server's data folder"}, "name the server's own with --data"},
    {{"expected a list of sources", "sources must be a list", "a header holds a line break",
      "not an RSA key", "only http:// and https://", "only the operator's sources"},
     "see docs/sources.md for the form"},
    {{"is a reserved address", "may not read the server's files"},
     "name the source in the server's settings instead"},
    {{" redirects", "the answer is not a list", "the answer has no ", "the file of another image",
      "the listing breaks off", "HTTP status "},
     "check the address, and what is served there"},
    {{"the source is left alone", "the cache was emptied"}, "try again later"},

    /* Hot reload. */
    {{"not plugged in", "no device is plugged in"},
     "plug it in, unlock it and trust this computer"},
    {{"listens on port"}, "start a debug build that embeds the reload agent"},
    {{"built again since the app started"}, "start the app again"},
    {{"neither compiles nor includes", "not a C, C++"},
     "name a source file that `faultline compile-commands` lists"},
    {{"holds no compile commands", "its command is ", "its module is unknown",
      "compiles no file of this kind", "plans no compile job", "a command's "},
     "clean and build again, or name the build with -p"},
    {{"an entry has neither", "not a list of commands", "response files are over"},
     "have the build write its compile commands again"},
    {{"does not compile", "there is no code to link", " failed with status ", " was stopped",
      "ibtool wrote no"},
     "mend what the tool reports, and save again"},
    {{"neither the app nor its libraries define", "the app lacks "},
     "define each name once, or build and relaunch"},
    {{"cannot watch files", "cannot be watched"}, "keep the sources on a local disk"},
    {{"for x86_64 or arm64", "only 64-bit apps", "not a 64-bit Mach-O", "only arm64 and x86_64",
      " was compiled for "},
     "build the app and the patch for the same one of arm64 and x86_64"},
    {{"takes a load address"}, "leave out --load-address"},
    {{"holds no storyboards", "can be patched only while it runs"}, "use `faultline reload`"},
    {{"has no swiftrt.o"}, "build with a whole Swift toolchain"},
    {{"without reflection metadata"}, "build without -disable-reflection-metadata"},
    {{"the thread-local ", "cannot lead into the app", "could be the one with",
      "the linker changed", "missing from the linked patch"},
     "build and relaunch"},
    {{"not reloaded ", " changed: ", " in the running app", "nothing would initialise",
      "this kind of patch", "too large to compare"},
     "undo that edit, or build and relaunch"},

    /* Files of the wrong kind. */
    {{"debug file, not a crash report", "holds no crash report"},
     "give a crash report here, and debug files with -s"},
    {{"not a crash report"}, "give the report whole, as it was saved (see docs/formats.md)"},
    {{"not a Mach-O file", "holds no debug file", "found no debug file", "already an index",
      "too short to be a debug file", "not a Mach-O, ELF"},
     "give the dSYM, PDB or unstripped binary that the build made"},
    {{"holds scripts, but no source map"}, "build with source maps"},
    {{"not a ProGuard or R8"}, "give the mapping.txt that the build made"},
    {{"`mappings`", "`sections`", "`sources`", "`names`", "`version`", "bad JSON at byte"},
     "make the source map again"},
    {{"`sourceRoot`", "`rangeMappings`", "neither a string nor null", "has no `offset`",
      "has no `map`", "before the previous one ends"},
     "have the bundler write the source map again"},
    {{"is not valid base64", "sections are nested", "` is not a ", "` is missing"},
     "build the script and its map again"},
    {{"a source bundle that", "a source bundle with", "not a source bundle"},
     "make the bundle again, with `sentry-cli debug-files bundle-sources`"},
    {{"names no UUID", "not a BCSymbolMap"}, "give the files of the archive as Xcode wrote them"},
    {{"not a Faultline index", "the index of another image"}, "make it with `faultline index`"},
    {{"not a crash record"}, "give a file that the SDK wrote"},
    {{"not an Unreal crash archive"}, "give the file as the crash reporter sent it"},
    {{"not a compressed file", "an archive with no file", "with more than one file"},
     "give one file, packed or not"},
    {{"this Faultline reads only", "a source bundle of version"}, "upgrade Faultline"},
    {{"has a later build with its GUID"}, "use that build, or another store with --store"},
    {{"not a PDB in", "the PDB has no", "the PDB lists no"},
     "give the linker's PDB, from /DEBUG:FULL"},
    {{"MODULE record"}, "give the file as dump_syms wrote it"},
    {{"part of a dyld shared cache", "from another cache"},
     "put all the files of one cache in a folder, and give that"},
    {{"has no UUID or build id"}, "link it with a UUID, or with --build-id"},
    {{"has no code for", "unknown architecture", "choose one file and architecture"},
     "name one image and its architecture, as `faultline symbols check` lists them"},
    {{"the index would replace"}, "give another path with -o"},

    /* Files that cannot be read. */
    {{"paths and tables add up"}, "build the debug file again"},
    {{"the limit of", "more than the limit", "its limit of", "has more than ", "have more than ",
      "there are more than "},
     "give less at once (see docs/limits.md)"},
    {{"is larger than ", "covers at most ", "hold at most ", "have at most ", "nested too deep"},
     "give less at once (see docs/limits.md)"},
    {{"not valid JSON", "not valid YAML", "not valid XML", "a key must be plain text",
      "a document type is not"},
     "mend it there, or get a whole copy"},
    {{"not valid UTF", "UTF-16 with no byte-order mark"}, "save it as UTF-8"},
    {{"after it was found", "while it was in use", "can no longer be read"},
     "try again when nothing is changing it"},
    {{"lies in the folder of another id"}, "remove it, and add the debug file again"},
    {{"the minidump has no", "holds no minidump", "the minidump's processor"},
     "see docs/formats.md for what it must hold"},
    {{"needs object files"}, "give the dSYM that dsymutil made for that build"},
    {{"the record is cut short"}, NULL},
    {{"truncated: ", "damaged", "cut short", "the PDB's block size", "a symbol that is not there",
      "the object has no symbol"},
     "get a whole copy, and try again"},

    /* Missing symbols. */
    {{"no symbols for the system's "},
     "add that system's libraries, such as a DeviceSupport folder, with `faultline symbols add`"},
    {{"the report lists no image", "no symbols for bare addresses"},
     "give the report with its list of images, or use `faultline atos -l`"},
    {{"for want of its BCSymbolMap"}, "add the archive's BCSymbolMaps folder with it"},
    {{"no symbols for ", "has no debug information"},
     "give that build's dSYM or debug file with -s, or keep it with `faultline symbols add`"},
    {{"the server lacks the "}, "send it with `faultline symbols upload`"},

    {{"reloading has stopped", "the process that reloads ended"}, "start the command again"},
};

static bool matches(const remedy *candidate, fl_str message) {
    for (size_t i = 0; i < MAX_PHRASES && candidate->phrases[i]; i++) {
        if (fl_str_ifind(message, candidate->phrases[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

const char *fl_new_advice_for(fl_str message) {
    static atomic_bool is_given[FL_COUNT(remedies)];
    for (size_t i = 0; i < FL_COUNT(remedies); i++) {
        if (matches(&remedies[i], message)) {
            return atomic_exchange(&is_given[i], true) ? NULL : remedies[i].advice;
        }
    }
    return NULL;
}
