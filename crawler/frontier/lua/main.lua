-- Runs the operation that was asked for, then writes back the records that it changed.

local answer = op[ARGV[1]](cjson.decode(ARGV[2]))
save_hosts()
save_counts()
return answer
