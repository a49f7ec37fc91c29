#include "io/digest.h"
#include "io/http_client.h"
#include "io/text.h"
#include "server/manage/orders.h"
#include "server/webhooks/courier.h"
#include "triage/registry/outbox.h"

enum { MAX_URL = 2048, MAX_SECRET = 256, USUAL_SPIKE_THRESHOLD = 100, MAX_THRESHOLD = 1000000000 };

static bool read_webhook(fl_order *order, fl_webhook *webhook) {
    return fl_registry_webhook(order->registry, order->project.id, order->arena, webhook,
                               order->error);
}

static void put_webhook(fl_buffer *out, const fl_webhook *webhook) {
    fl_json_open(out, "webhook", '{');
    fl_json_put_string(out, "url", webhook->url);
    fl_json_put_string(out, "secret", webhook->secret);
    fl_json_put_number(out, "spike_threshold", webhook->spike_threshold);
    fl_json_put_number(out, "waiting", webhook->waiting_count);
    fl_json_put_time(out, "last_attempt", webhook->last_attempt_ms);
    fl_json_put_string(out, "last_failure", webhook->last_failure);
    fl_json_close(out, '}');
}

bool fl_order_show_webhook(fl_order *order) {
    fl_webhook webhook;
    if (!read_webhook(order, &webhook)) {
        return false;
    }
    if (webhook.project) {
        put_webhook(order->out, &webhook);
    } else {
        fl_json_put_null(order->out, "webhook");
    }
    return true;
}

static bool show_and_prompt(fl_order *order) {
    bool ok = fl_order_show_webhook(order);
    fl_courier_prompt(order->server->inbox->courier);
    return ok;
}

static bool take_url(fl_order *order, fl_webhook *webhook) {
    webhook->url = fl_str_trim(fl_json_text_at(order->body, "url"));
    return (webhook->url.len <= MAX_URL && fl_is_http_url(webhook->url)) ||
           fl_order_refuse(order, 422,
                           "\"url\" must be an http:// or https:// address, with no spaces and at "
                           "most %d bytes",
                           MAX_URL);
}

static bool take_secret(fl_order *order, fl_webhook *webhook) {
    fl_json secret = fl_json_get(order->body, "secret");
    if (!fl_json_exists(secret)) {
        return true;
    }
    webhook->secret = fl_json_text(secret);
    return fl_is_one_line(webhook->secret, MAX_SECRET) ||
           fl_order_refuse(order, 422, "\"secret\" must be one line of 1 to %d bytes", MAX_SECRET);
}

static bool take_threshold(fl_order *order, fl_webhook *webhook) {
    fl_json threshold = fl_json_get(order->body, "spike_threshold");
    return !fl_json_exists(threshold) ||
           (fl_json_unsigned(threshold, &webhook->spike_threshold) &&
            webhook->spike_threshold <= MAX_THRESHOLD) ||
           fl_order_refuse(order, 422, "\"spike_threshold\" must be a whole number from 0 to %d",
                           MAX_THRESHOLD);
}

bool fl_order_set_webhook(fl_order *order) {
    fl_webhook webhook;
    fl_digest secret;
    if (!read_webhook(order, &webhook) || !fl_random_digits(&secret, order->error)) {
        return false;
    }
    if (!webhook.project) {
        webhook = (fl_webhook){.project = order->project.id,
                               .secret = fl_str_of(secret.text),
                               .spike_threshold = USUAL_SPIKE_THRESHOLD};
    }
    return take_url(order, &webhook) && take_secret(order, &webhook) &&
           take_threshold(order, &webhook) &&
           fl_registry_set_webhook(order->registry, &webhook, order->error) &&
           show_and_prompt(order);
}

bool fl_order_delete_webhook(fl_order *order) {
    order->status = 204;
    return fl_registry_delete_webhook(order->registry, order->project.id, order->error);
}

bool fl_order_test_webhook(fl_order *order) {
    fl_webhook webhook;
    order->status = 202;
    return read_webhook(order, &webhook) &&
           (webhook.project || fl_order_refuse(order, 404, "the project has no webhook")) &&
           fl_registry_raise_test(order->registry, webhook.project, order->error) &&
           show_and_prompt(order);
}
