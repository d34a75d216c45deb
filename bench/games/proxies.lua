-- An instance is an empty table, which finds its members in the prefab through a metatable that all of them share.
local prefab, all = {}, {}
for part = 0, 9 do
  local fields = {}
  for field = 0, 4 do
    fields["field" .. field] = part * 5 + field + 0.5
  end
  prefab["part" .. part] = fields
end
local proxy = { __index = prefab }

local function fill(count)
  local sum = 0
  for index = 1, count do
    local made = setmetatable({}, proxy)
    all[index] = made
    sum = sum + made.part3.field2
  end
  return sum
end

return { fill = fill }
