local maths, game = { n = 0, sum = 0 }, {}

function maths:fib(n)
  if n < 2 then return n end
  return self:fib(n - 1) + self:fib(n - 2)
end

function game.fill(n) maths.n = n end
function game.frame() maths.sum = maths.sum + maths:fib(maths.n) end
function game.checksum() return maths.sum end

return game
