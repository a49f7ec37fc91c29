/* Where Unreal Engine's crash reporter uploads. It sends no header, so the key is in the path. */
#pragma once

#include "base/arena.h"
#include "server/http/request.h"
#include "server/server.h"

void fl_accept_unreal_archive(fl_server *server, fl_http_request *request, fl_arena *arena);
