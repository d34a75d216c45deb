-- Goes on from move.lua, in place of its last line.

-- A copy that knows what a ball is makes each table at its full size, and is several times faster than a general one.
local setmetatable = setmetatable
local function copy(from)
  local to = {}
  for i = 1, #from do
    local pos, vel = from[i].pos, from[i].vel
    to[i] = setmetatable({ pos = { x = pos.x, y = pos.y }, vel = { x = vel.x, y = vel.y } }, Ball)
  end
  return to
end

local saved

function game.snapshot()
  saved = copy(balls)
end

-- A snapshot can be restored more than once, so the game never gets the snapshot itself.
function game.restore()
  balls = copy(saved)
end

return game
