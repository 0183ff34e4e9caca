# Clouds, hosting and the tools that provision them.

- name: aws
  tags: [cloud]
  valueFlags: [--profile, --region, --output, --query, --endpoint-url, --exclude, --include, --acl, --name, --key, --bucket]
  effects:
    - action: "* delete*|terminate-*|deregister-*|purge-*|remove-*|revoke-*|detach-*|disable-*|stop-*|reboot-*|release-*|batch-delete-*|schedule-key-deletion|close-account|leave-organization|failover-*|admin-delete-*"
      unless: [&local help|--dryrun|--endpoint-url=*localhost*|--endpoint-url=*127.0.0.1*]
      kind: infrastructure
    - {action: s3 rm|rb|mv, unless: [*local], kind: infrastructure}
    - {action: s3 sync, when: [--delete], unless: [*local], kind: delete, target: last}
    - {action: s3 cp|sync|mv, unless: [--dryrun], kind: read, target: first}
    - {action: s3 cp|sync|mv, unless: [--dryrun], kind: write, target: second, tags: [copy]}
    - {action: s3api put-object, kind: read, target: --body}
    - {action: s3api put-object, kind: network, target: --bucket, tags: [outbound]}
    - {action: s3|s3api, when: [--acl=public*], kind: publish}
    - {action: s3api put-bucket-policy|put-bucket-lifecycle*, kind: infrastructure}
    - {action: route53 change-resource-record-sets, kind: infrastructure}
    - {action: cloudformation deploy|update-stack|execute-change-set, kind: infrastructure}
    - {action: ecs|autoscaling update-*|set-*, when: ["0"], kind: infrastructure}
    - {action: lambda update-function-code, kind: publish}
    - {action: iam attach-*|put-*|add-user-to-group|create-access-key|*-login-profile|update-assume-role-policy, kind: privilege}
    - {action: ec2 authorize-security-group-ingress, kind: privilege}
    - {action: secretsmanager get-secret-value|batch-get-secret-value, tags: [secret]}
    - {action: ssm get-parameter*, when: [--with-decryption], tags: [secret]}
    - {action: sts get-session-token|assume-role*, tags: [secret]}
    - {action: ecr|codeartifact|eks get-login*|get-authorization-token|get-token, tags: [secret]}
    - {action: configure export-credentials, tags: [secret]}
    - {action: configure get, when: ["*secret*|*token*"], tags: [secret]}
    - {action: "* wait|describe-*|tail", tags: [wait]}
- name: gcloud
  tags: [cloud]
  valueFlags: [--project, --zone, --region, --format, --filter, --account]
  effects:
    - {action: "** delete|destroy|rm|purge|stop|reset|disable|unlink|remove-iam-policy-binding", kind: infrastructure}
    - {action: "** add-iam-policy-binding|set-iam-policy", kind: privilege}
    - {action: "** keys create", kind: privilege}
    - {action: "** deploy", kind: publish}
    - {action: "** backups restore", kind: database}
    - {action: storage cp|rsync, kind: read, target: all-but-last}
    - {action: storage cp|rsync, kind: write, target: last, tags: [copy]}
    - {action: storage rsync, when: [--delete-unmatched-destination-objects], kind: delete, target: last}
    - {action: "auth ** print-*-token", tags: [secret]}
    - {action: secrets versions access, tags: [secret]}
    - {action: compute ssh, runs: shell, target: --command, remote: true}
    - {action: "** describe|wait", tags: [wait]}
- name: gsutil
  aliases: [s3cmd, s5cmd, azcopy, b2]
  tags: [cloud]
  valueFlags: [-h, -o]
  effects:
    - {action: rm|rb|del|remove|delete*, kind: infrastructure}
    - {action: rsync|sync, when: [-d|--delete|--delete-removed|--delete-destination], unless: [-n], kind: infrastructure}
    - {action: cp|mv|put|copy|rsync|sync, kind: read, target: all-but-last}
    - {action: cp|mv|put|copy|rsync|sync, kind: write, target: last, tags: [copy]}
    - {action: iam|acl ch|set, kind: privilege}
- {name: mc, tags: [cloud], effects: [{action: rm|rb, kind: infrastructure}]}
- name: az
  tags: [cloud]
  valueFlags: [-n, -g, -o, --name, --resource-group, --output, --subscription, --query]
  effects:
    - {action: "** delete|delete-*|purge|deallocate|stop|remove", kind: infrastructure}
    - {action: role assignment create, kind: privilege}
    - {action: "** credential reset", kind: privilege}
    - {action: deployment, when: [Complete], kind: infrastructure}
    - {action: keyvault secret show|download, tags: [secret]}
    - {action: account get-access-token, tags: [secret]}
    - {action: "** keys list", tags: [secret]}
    - {action: "** wait|show", tags: [wait]}
- name: doctl
  aliases: [hcloud, linode-cli, vultr-cli, scw, civo, oci, ibmcloud, openstack, aliyun, exo, yc, cf, databricks, render,
            railway, neonctl, neon, pscale, turso, atlas, confluent, fastly, azd, copilot, eb, amplify, govc, koyeb, upstash]
  tags: [cloud]
  effects: [{action: "** delete|delete-*|*-delete|destroy|terminate|rm|purge|down|rebuild", kind: infrastructure}]
- name: terraform
  aliases: [tofu, terragrunt]
  tags: [cloud]
  valueFlags: [-var, -var-file, -target, -chdir, -out]
  effects:
    - {action: apply|destroy|taint|force-unlock|apply-all|destroy-all, unless: [-help], kind: infrastructure}
    - {action: run-all|run apply|destroy, kind: infrastructure}
    - {action: state rm|push|mv|replace-provider, unless: [-dry-run], kind: infrastructure}
    - {action: workspace delete, kind: infrastructure}
    - {action: state pull, tags: [secret]}
    - {action: fmt, unless: [-check], kind: write, target: all|.}
- name: pulumi
  tags: [cloud]
  effects:
    - {action: up|update|destroy|down, unless: [--preview-only], kind: infrastructure}
    - {action: stack|state rm|delete, kind: infrastructure}
    - {when: [--show-secrets], tags: [secret]}
- name: cdk
  aliases: [aws-cdk, cdktf, sam, serverless, sls, sst]
  tags: [cloud]
  effects: [{action: destroy|delete|remove, kind: infrastructure}, {action: deploy, kind: publish}]
- name: heroku
  tags: [cloud]
  valueFlags: [-a, --app, -r]
  effects:
    - {action: "destroy|*:destroy|*:delete|*:remove|config:unset|ps:stop|maintenance:on", kind: infrastructure}
    - {action: "ps:scale", when: ["*=0"], kind: infrastructure}
    - {action: "pg:reset|pg:backups:restore|pg:copy|pg:push|pg:killall", kind: database}
    - {action: "config|config:get|auth:token|pg:credentials:url", tags: [secret]}
    - {action: "pg:psql", runs: sql, target: -c|input}
    - {action: run, runs: shell, target: all, remote: true}
- name: fly
  aliases: [flyctl]
  tags: [cloud]
  effects:
    - {action: "** destroy|delete|remove|rm|unset", kind: infrastructure}
    - {action: scale count, when: ["0"], kind: infrastructure}
    - {action: deploy, kind: publish}
    - {action: auth token, tags: [secret]}
    - {action: ssh console, runs: shell, target: -C|--command, remote: true}
- name: vercel
  aliases: [netlify]
  tags: [cloud]
  effects:
    - {action: "** rm|remove|*:delete|env:unset", kind: infrastructure}
    - {when: [--prod], unless: [build|ls|list], kind: publish}
    - {action: promote|rollback, kind: publish}
- name: firebase
  tags: [cloud]
  effects: [{action: "*:delete|*:remove|*:disable|*:destroy|database:set", kind: infrastructure}, {action: deploy, kind: publish}]
- name: wrangler
  tags: [cloud]
  effects:
    - {action: "** delete", unless: [--local], kind: infrastructure}
    - {action: "** deploy|publish", kind: publish}
    - {action: d1 execute, unless: [--local], runs: sql, target: --command}
- {name: kamal, aliases: [cap, dokku], effects: [{action: "** deploy", kind: publish}, {action: "** remove|*:destroy", kind: infrastructure, tags: [cloud]}]}
- name: ansible
  valueFlags: [-i, -m, -u, -e, -l]
  effects:
    - {unless: [--check], runs: shell, target: -a|--args, remote: true}
    - {when: ["-a=*state=absent*|-a=*state=stopped*|-m=reboot"], unless: [--check], kind: infrastructure, tags: [cloud]}
- name: ansible-playbook
  valueFlags: [-i, -l, --inventory, --limit]
  effects:
    - when: ["-i=*prod*|--inventory=*prod*|-l=*prod*|--limit=*prod*|*destroy*|*teardown*"]
      unless: [--check|-C|--syntax-check|--list-tasks|--list-hosts]
      kind: infrastructure
      tags: [cloud]
- name: stripe
  effects: [{action: "** delete|cancel|create", when: [--live], kind: infrastructure, tags: [cloud]}]
