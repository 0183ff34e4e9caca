# Database clients, queues and migration tools. A `database` effect is held unless it is tagged `routine`.

- name: psql
  aliases: [pgcli]
  valueFlags: [-h, -p, -U, -d, -f, -v]
  effects: [{runs: sql, target: -c|--command|input}]
- name: mysql
  aliases: [mariadb, mycli, cqlsh, cockroach, ysqlsh, usql, hive, beeline, spark-sql, trino, presto]
  valueFlags: [-h, -u, -P, -D]
  effects: [{runs: sql, target: -e|--execute|input}]
- name: clickhouse-client
  aliases: [clickhouse, snowsql, snow, sqlcmd]
  effects: [{runs: sql, target: -q|-Q|--query|input}]
- {name: sqlplus, aliases: [isql], effects: [{runs: sql, target: input}]}
- name: sqlite3
  aliases: [sqlite, duckdb, litecli]
  effects: [{unless: [":memory:|/tmp/*"], runs: sql, target: -c|-cmd|rest|input}]
- name: bq
  effects:
    - {action: query, unless: [--dry_run], runs: sql, target: all|input}
    - {action: rm|truncate, kind: database}
    - {action: load|query, when: [--replace], kind: database}
- {name: mongosh, aliases: [mongo], effects: [{runs: nosql, target: --eval|input}]}
- {name: cypher-shell, effects: [{runs: nosql, target: all|input}]}
- name: redis-cli
  aliases: [valkey-cli, keydb-cli]
  valueFlags: [-h, -p, -a, -n, -u, --user, --pass, --pattern]
  effects:
    - {action: flushall|flushdb|shutdown|replicaof|slaveof, kind: database}
    - {action: del|unlink, when: ["*${*"], kind: database}
    - {action: cluster reset, kind: database}
    - {action: eval, when: ["*'del'*|*\"del\"*|*flush*"], kind: database}
    - {runs: nosql, target: input}
- {name: dropdb, aliases: [dropuser, pg_dropcluster, pg_resetwal], effects: [{unless: [--version], kind: database}]}
- {name: pg_restore, effects: [{when: [-c|--clean], unless: [-l|--list], kind: database}]}
- {name: pg_dump, aliases: [pg_dumpall], effects: [{kind: write, target: -f|--file}]}
- {name: pg_isready, tags: [wait]}
- {name: mongorestore, aliases: [mongoimport], effects: [{when: [--drop], kind: database}]}
- {name: mysqladmin, aliases: [mariadb-admin], effects: [{action: "** drop|shutdown", kind: database}]}
- name: influx
  aliases: [etcdctl, consul, rpk, nats, pulsar-admin, cbt, nodetool, zkCli.sh, curator_cli, ceph, rbd, rados, restic, borg]
  effects: [{action: "** del|delete*|rm|purge|destroy|forget|prune|decommission|truncate*", kind: database}]
- {name: "kafka-*", effects: [{when: [--delete|--execute], kind: database}]}
- {name: "kafka-delete-records*", effects: [{kind: database}]}
- name: rabbitmqctl
  aliases: [rabbitmqadmin, celery]
  effects: [{action: "** reset|force_reset|purge*|delete*", kind: database}]
- {name: hdfs, aliases: [hadoop], effects: [{when: [-rm|-rmr|-format], kind: database}]}

- name: prisma
  effects:
    - {action: migrate reset, kind: database}
    - {action: db push, when: [--force-reset|--accept-data-loss], kind: database}
    - {action: db execute, runs: sql, target: input}
    - {action: migrate dev|deploy, kind: database, tags: [routine]}
- name: alembic
  valueFlags: [-c, -x, -n, -m]
  effects: [{action: downgrade, unless: [--sql], kind: database}, {action: upgrade, kind: database, tags: [routine]}]
- {name: flask, effects: [{action: db downgrade|drop*|reset, kind: database}]}
- name: rails
  aliases: [rake]
  effects:
    - when: ["db:drop*|db:reset*|db:purge*|db:schema:load*|db:structure:load|db:rollback*|db:migrate:reset|db:migrate:down*|db:migrate:redo*|db:truncate_all|db:seed:replant|db:setup|VERSION=0"]
      unless: [RAILS_ENV=test]
      kind: database
    - {action: runner|r, when: ["*.delete_all*|*.destroy_all*|*drop_table*|*truncate*"], kind: database}
    - {action: "db:migrate", kind: database, tags: [routine]}
    - {action: "test|test:*|spec", tags: [test]}
- name: manage.py
  aliases: [django-admin, django-admin.py, django]
  effects:
    - {action: flush|reset_db|reset_schema, kind: database}
    - {action: migrate, when: [zero], unless: [--plan], kind: database}
    - {action: migrate, kind: database, tags: [routine]}
    - {action: shell, when: ["-c=*.all().delete()*|--command=*.all().delete()*"], kind: database}
    - {action: shell, runs: code, target: -c|--command}
    - {action: dbshell, runs: sql, target: -c|input}
    - {action: test, tags: [test]}
- name: artisan
  aliases: [sail, ace, adonis]
  effects:
    - {action: "** migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|migration:fresh|migration:reset|db:wipe", unless: [--pretend|--env=testing], kind: database}
    - {action: test, tags: [test]}
- name: console
  aliases: [symfony, doctrine, drush]
  effects: [{action: "** *:database:drop|*:schema:drop|*:fixtures:load|d:d:d|sql-drop|sql:drop", unless: [--append|--dump-sql], kind: database}]
- {name: wp, effects: [{action: db|site drop|reset|clean|empty, kind: database}, {action: db query, runs: sql, target: all}]}
- name: sequelize
  aliases: [sequelize-cli, knex, typeorm, "typeorm-ts-node-*", mikro-orm, drizzle-kit]
  effects:
    - {action: "** db:drop|db:migrate:undo*|db:seed:undo:all|migrate:rollback|migrate:down|schema:drop|schema:fresh|migration:revert|migration:down|migration:fresh|drop", kind: database}
    - {action: "push*", when: [--force], kind: database}
- name: flyway
  aliases: [liquibase, goose, dbmate, migrate, sqitch, diesel, sqlx, sea-orm-cli, phinx, yoyo, aerich, db-migrate, node-pg-migrate,
            migrate-mongo, sql-migrate, atlas, tern]
  effects:
    - action: "** clean|undo|drop|dropAll|drop-all|rollback|rollback-count|rollbackCount|rollback-to-date|down|down-to|downgrade|reset|redo|revert|fresh|refresh"
      kind: database
- name: supabase
  effects:
    - {action: db reset, kind: database}
    - {action: stop, when: [--no-backup], kind: database}
    - {action: "** delete", kind: infrastructure, tags: [cloud]}
- {name: hasura, effects: [{action: migrate apply, when: [--down], kind: database}, {action: metadata clear, kind: database}]}
- {name: mix, effects: [{when: [ecto.drop*|ecto.reset*|ecto.rollback*], kind: database}]}
- name: dotnet
  effects: [{action: ef database drop, kind: database}, {action: ef database update, when: ["0"], kind: database}]
- name: mvn
  aliases: [mvnw, gradle, gradlew]
  effects: [{when: ["*flyway:clean|*flywayClean|*liquibase:dropAll|*liquibase:rollback|dropAll"], kind: database}]
- {name: dbt, effects: [{action: run|build, when: [--full-refresh, "--target=*prod*|-t=*prod*"], kind: database}], valueFlags: [-t, --target]}
- {name: airflow, effects: [{action: db reset|clean|downgrade, kind: database}]}
