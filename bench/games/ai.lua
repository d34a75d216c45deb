local abs = math.abs
local units, game = {}, {}

local Grunt = {}
Grunt.__index = Grunt

function Grunt:think(dt)
  if self.stats.hp <= 0 then return self:recover(dt) end
  local foe = self.target
  if not foe or foe.stats.hp <= 0 then
    self:choose()
    foe = self.target
    if not foe then return end
  end
  local pos, there = self.pos, foe.pos
  local dx, dy = there.x - pos.x, there.y - pos.y
  if abs(dx) + abs(dy) > self.weapon.range then self:chase(dx, dy, dt) else self:attack(foe, dt) end
end

function Grunt:recover(dt)
  local down = self.down + dt
  if down >= 1 then
    local stats = self.stats
    down, stats.hp = 0, stats.max_hp
  end
  self.down = down
end

function Grunt:choose()
  local all, seed, best = units, self.seed, false
  local count = #all
  for _ = 1, 4 do
    seed = (seed * 1103 + 12345) % 1000003
    local other = all[seed % count + 1]
    local hp = other.stats.hp
    if other ~= self and hp > 0 and (not best or hp < best.stats.hp) then best = other end
  end
  self.seed, self.target = seed, best
end

function Grunt:chase(dx, dy, dt)
  local pos, step = self.pos, self.stats.speed * dt
  if dx > step then dx = step elseif dx < -step then dx = -step end
  if dy > step then dy = step elseif dy < -step then dy = -step end
  pos.x, pos.y = pos.x + dx, pos.y + dy
end

function Grunt:attack(foe, dt)
  local weapon = self.weapon
  local left = weapon.ready_in - dt
  if left <= 0 then
    left = weapon.pause
    if foe:hurt(self:damage()) then self.stats.kills = self.stats.kills + 1 end
  end
  weapon.ready_in = left
end

function Grunt:damage() return self.weapon.damage end

function Grunt:hurt(amount)
  local stats = self.stats
  local hp = stats.hp - amount
  stats.hp = hp
  return hp <= 0
end

-- Each class has a copy of its base's methods, so that a call looks in one table.
local function derive(base)
  local class = {}
  for name, method in pairs(base) do class[name] = method end
  class.__index = class
  return class
end

local Archer, Knight = derive(Grunt), derive(Grunt)

function Archer:damage()
  local arrows = self.arrows + 1
  self.arrows = arrows
  return arrows % 3 == 0 and self.weapon.damage * 3 or self.weapon.damage
end

local hurt = Grunt.hurt
function Knight:hurt(amount) return hurt(self, amount - self.stats.armour) end

local function new(class, i, hp, speed, range, damage, pause)
  return setmetatable({
    pos = { x = i * 7 % 100 + 0.0, y = i * 13 % 97 + 0.0 },
    seed = i, target = false, down = 0, arrows = class == Archer and 0 or nil,
    stats = { hp = hp, max_hp = hp, speed = speed, kills = 0, armour = class == Knight and 1 or nil },
    weapon = { range = range, damage = damage, pause = pause, ready_in = 0 },
  }, class)
end

function game.fill(count)
  for i = 0, count - 1 do
    local kind = i % 3
    units[i + 1] = kind == 0 and new(Grunt, i, 20, 48, 4, 4, 0.25)
      or kind == 1 and new(Archer, i, 12, 64, 30, 2, 0.5)
      or new(Knight, i, 40, 32, 4, 8, 0.25)
  end
end

function game.frame(dt)
  local all = units
  for i = 1, #all do all[i]:think(dt) end
end

function game.checksum()
  local sum = 0
  for _, unit in ipairs(units) do
    sum = sum + unit.pos.x + unit.pos.y * 3 + unit.stats.hp * 5 + unit.stats.kills * 7
  end
  return sum
end

return game
