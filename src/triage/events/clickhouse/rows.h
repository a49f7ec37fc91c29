/* Rows of the tables, as RowBinary. */
#pragma once

#include "triage/events/clickhouse_events.h"

void fl_put_stack_row(fl_buffer *rows, const fl_event *event, uint64_t stack);
void fl_put_count_row(fl_buffer *rows, const fl_event *event, uint64_t user_digest, uint64_t stack,
                      uint64_t version);
void fl_put_event_row(fl_buffer *rows, const fl_event *event, uint64_t user_digest,
                      uint64_t version);
void fl_put_attachment_row(fl_buffer *rows, const fl_attachment *attachment, uint64_t version);
void fl_put_session_row(fl_buffer *rows, const fl_app_session *session, uint64_t user_digest,
                        uint64_t version, uint64_t received_ms);
