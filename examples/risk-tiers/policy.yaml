# An assistant's actions, by risk. A tier listed here overrides the one that the assistant claims.
version: 1
actions:
  calendar.read: r0
  mail.send: r2
  payment.release: r3
approvers:
  role:treasury: { subjects: [ana] }
  role:cfo: { subjects: [noor] }
escalation:
  routes:
    role:treasury: role:cfo
