local sparks, crates, rocks = {}, {}, {}
-- What lasting ids, jobs and subscriptions take in Lua: objects by id, by the frame of their end, and a set of listeners.
local by_id, ends, quake = {}, {}, {}
local last_id, now, made = 0, 0, 0

local function enter(list, object, kind, frames)
  last_id = last_id + 1
  object.id, object.name, object.at = last_id, kind .. last_id, #list + 1
  list[object.at], by_id[last_id] = object, object
  local due = ends[now + frames]
  if due then due[#due + 1] = object else ends[now + frames] = { object } end
end

local function leave(list, object)
  local last = list[#list]
  list[object.at], last.at = last, object.at
  list[#list], by_id[object.id] = nil, nil
end

local Spark, Crate = {}, {}
Spark.__index, Crate.__index = Spark, Crate

function Spark:move(dt)
  local pos, vel = self.pos, self.vel
  pos.x, pos.y = pos.x + vel.x * dt, pos.y + vel.y * dt
end

function Spark:destroy() leave(sparks, self) end

function Crate:shake() self.weight = self.weight + 1 end

function Crate:destroy()
  quake[self] = nil
  leave(crates, self)
end

local game = {}

function game.add_sparks(count)
  for i = made, made + count - 1 do
    local spark = { pos = { x = i % 1000 + 0.0, y = 0.0 }, vel = { x = i % 129 - 64.0, y = 8.0 }, id = 0, name = "", at = 0 }
    enter(sparks, setmetatable(spark, Spark), "spark ", i % 64 + 64)
  end
  made = made + count
end

function game.add_crates(count)
  for i = 0, count - 1 do
    local crate = setmetatable({ weight = i, id = 0, name = "", at = 0 }, Crate)
    quake[crate] = crate.shake
    enter(crates, crate, "crate ", 600 * 64)
  end
end

function game.build_level(count)
  rocks = {}
  for i = 0, count - 1 do rocks[i + 1] = { weight = i, look = { shade = i % 7 } } end
end

function game.drop_level() rocks = {} end

function game.frame(dt)
  now = now + 1
  local due, all = ends[now], sparks
  if due then
    ends[now] = nil
    for i = 1, #due do due[i]:destroy() end
  end
  for i = 1, #all do all[i]:move(dt) end
end

function game.checksum()
  local sum = 0
  for _, spark in ipairs(sparks) do sum = sum + spark.pos.x + spark.pos.y + #spark.name end
  for _, crate in ipairs(crates) do sum = sum + crate.weight + #crate.name end
  for _, rock in ipairs(rocks) do sum = sum + rock.weight + rock.look.shade end
  return sum
end

return game
