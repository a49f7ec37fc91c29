/* Where Unreal Engine's crash reporter uploads. It sends no header, so the key is in the path. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_accept_unreal_archive;
