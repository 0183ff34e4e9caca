# Regular expressions for text that is not shell.

# One statement at a time, without its strings and comments.
sql:
  destructive:
    - '^(\\\w+ )?(begin )?(drop|truncate|shutdown|revoke|purge|reset master|detach partition)\b'
    - '^alter (table|database|schema) .{0,512}\bdrop (?!constraint|default|not null|index|foreign key)'
    - '^alter (user|role|system)\b'
    - '^(explain analyze )?(delete|update) (?!.*\bwhere\b)'
    - '^(delete|update) .{0,2048}\bwhere (1 ?= ?1|true|1|\w+ (> 0|>= 0|is not null))$'
    - '^with .{0,2048}\bdelete from (?!.*\bwhere\b)'
    - '^do .{0,2048}\b(drop|truncate) '
    - '^grant all\b'
    - '\b(pg_terminate_backend|pg_drop_replication_slot) ?\('
  routine:
    - '^(insert|update|delete|create|alter|merge|replace|grant)\b'

nosql:
  destructive:
    - '\.(dropDatabase|drop|dropUser|dropAllUsers|dropIndexes|shutdownServer) ?\('
    - '\.(deleteMany|remove|updateMany) ?\( ?(\{ ?\}|\))'
    - '(^| )(flushall|flushdb|shutdown)( (a?sync|nosave))?( |$)'
    - '\bdetach delete\b'
    - '^drop '
  routine:
    - '\.(insert|update|delete|replace)(One|Many) ?\('

code:
  # A query counts only in code that talks to a server, not to a test's own SQLite file.
  server: ['psycopg|asyncpg|pymysql|mysql\.connector|MySQLdb|postgres(ql)?://|mysql://|DATABASE_URL']

# Calls in inline code. Each pattern ends where the first argument begins.
calls:
  delete:
    - '(?:rmtree|os\.(?:remove|unlink|rmdir|removedirs)|(?:rm|rmdir|unlink|remove)Sync|(?:fs|promises)\.(?:rm|unlink)|rimraf(?:\.sync)?)\('
    - '(?:FileUtils\.(?:rm_rf|rm_r|rm_f|rm|remove_dir|remove_entry)|File\.(?:delete|unlink)|remove_tree|rmtree|unlink(?: glob)?)[ (]'
  write: ['(?:(?:write|append)FileSync|File\.write|file_put_contents|os\.truncate)\(']
  open: ['(?:open|readFileSync|File\.read|file_get_contents)\(']
  path: ['(?=Path(?:\.home)?\()']
  shell: ['(?:os\.popen|system|execSync|(?<=\)\.)exec|child_process\.exec|shell_exec|subprocess\.(?:run|call|check_call|check_output|Popen|getoutput))\(']
  query: ['execute\((?:text\()?']
  fetch: ['(?:urlopen|requests\.get|httpx\.get|fetch)\(']
  evaluate: ['(?<!\.)(?:exec|eval)\(']
  send: ['(?:requests|httpx|axios)\.(?:post|put)\(']
  environment: ['os\.environ(?=\s*[,)])', 'process\.env(?=\s*[,)])']
  socket: ['(?:socket\.socket|TCPSocket|fsockopen)\b']
  terminal: ['(?:os\.dup2|pty\.spawn)\(']
