-- For wrk: posts each line of standard input once, with its tabs as line ends, and ends when all
-- are accepted. A refusal is printed, and ends it with status 1.

local has_begun, is_exhausted, unanswered = false, false, 0

-- wrk discards the first request, and wants more while the last answers are awaited.
function request()
  local line = has_begun and io.read()
  is_exhausted = has_begun and not line
  has_begun = true
  if not line then
    return wrk.format("GET", "/healthcheck")
  end
  unanswered = unanswered + 1
  return wrk.format("POST", nil, nil, (line:gsub("\t", "\n")))
end

function response(status, _, body)
  if status ~= 200 then
    io.stderr:write("an event was refused: ", body, "\n")
    os.exit(1)
  end
  if body:find('"id"', 1, true) then
    unanswered = unanswered - 1
  end
  if is_exhausted and unanswered == 0 then
    os.exit(0)
  end
end

function done()
  io.stderr:write("not all events were answered in time\n")
  os.exit(1)
end
