#include "reload/macho/signing.h"

#include "reload/macho/load_commands.h"
#include "reload/tool.h"

#define EMBEDDED_SIGNATURE 0xfade0cc0U
#define CODE_DIRECTORY 0xfade0c02U
#define ENTITLEMENTS 0xfade7171U
#define UNPROTECTED_PAGES "com.apple.security.cs.disable-executable-page-protection"
#define ANY_LIBRARY "com.apple.security.cs.disable-library-validation"

enum { VERSION_WITH_TEAM = 0x20200, REQUIRES_LIBRARY_VALIDATION = 0x2000, HARDENED = 0x10000 };

typedef struct {
    fl_str team; /* empty when signed ad hoc or not at all */
    fl_str entitlements;
    uint32_t flags;
} signature;

static void read_blob(fl_bytes all, uint32_t offset, signature *out) {
    fl_cursor blob = fl_cursor_at(all, offset, true);
    uint32_t magic = fl_read_u32(&blob);
    uint32_t size = fl_read_u32(&blob);
    if (magic == ENTITLEMENTS) {
        out->entitlements = fl_bytes_as_str(fl_read_bytes(&blob, size - 8));
    } else if (magic == CODE_DIRECTORY) {
        uint32_t version = fl_read_u32(&blob);
        out->flags = fl_read_u32(&blob);
        fl_skip(&blob, 32);
        uint32_t team = version >= VERSION_WITH_TEAM ? fl_read_u32(&blob) : 0;
        fl_cursor name = fl_cursor_at(all, (uint64_t)offset + team, true);
        out->team = team ? fl_read_cstring(&name) : FL_NO_STR;
    }
}

static signature read_signature(fl_bytes image) {
    fl_bytes all = {0};
    fl_cursor commands = fl_load_commands_of(image);
    for (fl_load_command command; fl_next_load_command(&commands, &command);) {
        if (command.type == FL_LC_CODE_SIGNATURE) {
            uint32_t offset = fl_read_u32(&command.body);
            fl_bytes_slice(image, offset, fl_read_u32(&command.body), &all);
        }
    }
    signature result = {FL_NO_STR, FL_NO_STR, 0};
    fl_cursor index = fl_cursor_at(all, 0, true);
    if (fl_read_u32(&index) == EMBEDDED_SIGNATURE) {
        fl_skip(&index, 4);
        for (uint32_t left = fl_read_u32(&index); left && fl_skip(&index, 4); left--) {
            read_blob(all, fl_read_u32(&index), &result);
        }
    }
    return result;
}

static bool is_entitled(const signature *app, const char *key_and_tag) {
    size_t at = fl_str_find(app->entitlements, key_and_tag);
    fl_str value = fl_str_drop(fl_str_drop(app->entitlements, at), strlen(key_and_tag));
    return fl_str_starts(fl_str_trim_start(value), "<true");
}

static bool needs_same_team(const signature *app, uint32_t platform) {
    if (platform == FL_PLATFORM_MACOS) {
        return app->flags & (REQUIRES_LIBRARY_VALIDATION | HARDENED) &&
               !is_entitled(app, ANY_LIBRARY "</key>");
    }
    return platform == FL_PLATFORM_IOS;
}

/* The system kills a hardened process that runs a page which is not as it was signed. */
static bool forbids_changed_code(const signature *app, uint32_t platform) {
    return platform == FL_PLATFORM_MACOS && app->flags & HARDENED &&
           !is_entitled(app, UNPROTECTED_PAGES "</key>");
}

bool fl_macho_check_signature(fl_patch *patch, fl_bytes library, uint32_t platform,
                              fl_error *error) {
    signature app = read_signature(patch->app->images.items[0]->contents);
    signature own = read_signature(library);
    if (patch->connection && patch->may_write_code && forbids_changed_code(&app, platform)) {
        return fl_fail(error, "the hardened runtime forbids changing the app's code: turn it off "
                              "for debug builds, or add the entitlement " UNPROTECTED_PAGES);
    }
    if (platform == FL_PLATFORM_MACOS && !app.team.len && needs_same_team(&app, platform)) {
        return fl_fail(error,
                       "the app loads only its own team's code, and has no team: turn off the "
                       "hardened runtime for debug builds, or add the entitlement " ANY_LIBRARY);
    }
    if (!app.team.len || !needs_same_team(&app, platform)) {
        return true;
    }
    if (platform == FL_PLATFORM_IOS && !is_entitled(&app, "get-task-allow</key>")) {
        return fl_fail(error, "the app is signed for distribution, so it cannot load a patch: "
                              "build it with a development profile");
    }
    if (!own.team.len) {
        return fl_fail(error,
                       "the app loads only code that team %.*s signed, and the build's log "
                       "names no signing identity: build the app again",
                       FL_STR_ARG(app.team));
    }
    return fl_str_eq(app.team, own.team) ||
           fl_fail(error,
                   "the app is signed by team %.*s, but the build's identity is of team "
                   "%.*s: install the latest build",
                   FL_STR_ARG(app.team), FL_STR_ARG(own.team));
}

bool fl_macho_sign(fl_patch *patch, fl_error *error) {
    const fl_build_command *logged = fl_build_signing(patch->build);
    const char *identity = logged ? fl_arguments_value(logged->arguments, "--sign") : NULL;
    if (!identity || strcmp(identity, "-") == 0) {
        return true;
    }
    const char *keychain = fl_arguments_value(logged->arguments, "--keychain");
    const char *with_keychain[] = {logged->arguments.items[0],
                                   "--force",
                                   "--timestamp=none",
                                   "--sign",
                                   identity,
                                   "--keychain",
                                   keychain,
                                   patch->library,
                                   NULL};
    const char *without[] = {logged->arguments.items[0],
                             "--force",
                             "--timestamp=none",
                             "--sign",
                             identity,
                             patch->library,
                             NULL};
    fl_buffer output = {0};
    bool ok = fl_tool_run(keychain ? with_keychain : without, NULL, &output, error);
    if (!ok) {
        fl_put_str(&patch->remarks, fl_buffer_str(&output));
        fl_patch_remark(patch, "the identity %s must be in an unlocked keychain", identity);
    }
    fl_buffer_free(&output);
    return ok;
}
