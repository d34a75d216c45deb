local Ball = {}
Ball.__index = Ball

function Ball:move(dt)
  local pos, vel = self.pos, self.vel
  local x = pos.x + vel.x * dt
  local y = pos.y + vel.y * dt
  if x < 0 or x > 1000 then vel.x = -vel.x end
  if y < 0 or y > 1000 then vel.y = -vel.y end
  pos.x, pos.y = x, y
end

local balls, game = {}, {}

function game.fill(count)
  for i = 0, count - 1 do
    balls[i + 1] = setmetatable({
      pos = { x = i * 7 % 1000 + 0.0, y = i * 13 % 1000 + 0.0 },
      vel = { x = i % 129 - 64.0, y = i % 97 - 48.0 },
    }, Ball)
  end
end

function game.frame(dt)
  local all = balls
  for i = 1, #all do all[i]:move(dt) end
end

function game.checksum()
  local sum = 0
  for i = 1, #balls do sum = sum + balls[i].pos.x + balls[i].pos.y * 3 end
  return sum
end

return game
