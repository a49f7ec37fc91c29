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
    {{"; give ", ": give ", " upgrade it, or "}, NULL},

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
    {{"kafka.brokers is not set"}, "give the cluster's settings with --config"},
    {{"expected a list of sources", "sources must be a list"}, "see docs/sources.md for the form"},

    /* Hot reload. */
    {{"not plugged in", "no device is plugged in"},
     "plug it in, unlock it and trust this computer"},
    {{"listens on port"}, "start a debug build that embeds the reload agent"},
    {{"built again since the app started"}, "start the app again"},
    {{"neither compiles nor includes", "not a C, C++"},
     "name a source file that `faultline compile-commands` lists"},

    /* Files of the wrong kind. */
    {{"debug file, not a crash report", "holds no crash report"},
     "give a crash report here, and debug files with -s"},
    {{"not a crash report"}, "give the report whole, as it was saved (see docs/formats.md)"},
    {{"not a Mach-O file", "holds no debug file", "found no debug file", "already an index",
      "too short to be a debug file"},
     "give the dSYM, PDB or unstripped binary that the build made"},
    {{"holds scripts, but no source map"}, "build with source maps"},
    {{"not a ProGuard or R8"}, "give the mapping.txt that the build made"},
    {{"`mappings`", "`sections`", "`sources`", "`names`", "`version`", "bad JSON at byte"},
     "make the source map again"},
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
    {{"names and paths add up"}, "build the debug file again"},
    {{"the limit of", "more than the limit"}, "give less at once (see docs/limits.md)"},
    {{"not valid JSON", "not valid YAML", "not valid XML"}, "mend it there, or get a whole copy"},
    {{"not valid UTF", "UTF-16 with no byte-order mark"}, "save it as UTF-8"},
    {{"after it was found", "while it was in use", "can no longer be read"},
     "try again when nothing is changing it"},
    {{"lies in the folder of another id"}, "remove it, and add the debug file again"},
    {{"the minidump has no", "holds no minidump"}, "see docs/formats.md for what it must hold"},
    {{"needs object files"}, "give the dSYM that dsymutil made for that build"},
    {{"the record is cut short"}, NULL},
    {{"truncated: ", "damaged: ", " damaged", "cut short"}, "get a whole copy, and try again"},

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
