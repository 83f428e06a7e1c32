"""Everything that is kept in Redis. The Lua files under lua/ own the keys and make every change atomic."""
