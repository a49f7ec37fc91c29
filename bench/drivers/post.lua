-- For wrk: posts the files named by its arguments in turn, and prints the totals as JSON.
-- The first argument is their content type. ID_MARK in a file becomes a new id in each request.

local ID_MARK = string.rep("#", 32)
local requests, count = {}, 0

function init(arguments)
  math.randomseed(os.time()) -- a second load on one server must not repeat the ids
  for i = 2, #arguments do
    local file = assert(io.open(arguments[i], "rb"))
    local text = wrk.format("POST", nil, {["Content-Type"] = arguments[1]}, file:read("*a"))
    local first, last = text:find(ID_MARK, 1, true)
    requests[i - 1] = first and {text:sub(1, first - 1), text:sub(last + 1)} or {text}
    file:close()
  end
end

function request()
  count = count + 1
  local before, after = unpack(requests[count % #requests + 1])
  if not after then
    return before
  end
  -- Random, as real ids are, since an index takes those in order more cheaply.
  return before .. string.format("%08x%024x", math.random(0x7fffffff), count) .. after
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "seconds": %f, "median": %f, "p99": %f, "refused": %d, "broken": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e6,
    latency:percentile(99) / 1e6, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout))
end
