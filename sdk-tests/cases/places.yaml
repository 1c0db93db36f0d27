# Paths, URLs, mail addresses and shell lines. Each value meets its test in an allow rule and in a
# deny rule; see `src/truths.rs`.
cases:
  - name: a path is inside by whole resolved segments
    truths:
      test: { path_under: [/app, /srv/data/] }
      holds: [/app, /app/X, //app/./x/, /x/../app/y, /../srv/data/é, /app/100%, /app/..., /app/..x]
      fails: [/app-old/x, /app/../x, /app/x/../.., /srv, /srv/data2, /, /x/app]
      unsure:
        - app/x
        - ../app/x
        - ""
        - ~/x
        - '/app\..\x'
        - "/app/x\0"
        - "/app/x\n/etc/passwd"
        - "/app/.\t./x"
        - /APP/x
        - " /app/x"
        - "/app/.. "
        - /app/．．/x
        - /app/x／..／../y
        - "/app/.\u200b./x"
        - /app/%2e%2E/x
        - /app/..%2fx
        - /app/%252e%252e/x
        - file:///app/x
        - C:/app
        - [/app]
        - 7
        - null

  - name: a denied directory cannot be reached another way
    truths:
      test: { path_under: /etc }
      holds: [/etc, /etc/passwd, //etc//passwd, /tmp/../etc/passwd, /./etc/., /../../etc/x]
      fails: [/etcetera, /etc/../tmp, /home/etc]
      unsure: [../etc/passwd, etc/passwd, ./etc, /ETC/passwd, /ｅｔｃ/passwd, "/e\u00adtc/passwd", $X/passwd]

  - name: an exact path test ignores look-alikes
    truths: { test: { path_under: /app, exact: true }, holds: [/app/x], fails: [/APP/x], unsure: [app] }

  - name: a relative path starts from the base
    truths:
      test: { path_under: src, base: /repo }
      holds: [src/a, ./src, /repo/src/a, ../repo/src/a]
      fails: [src/../a, /src/a, ., ../src]
      unsure: [~/a, $HOME/a, C:/a, file:///etc, ""]

  - name: padding cannot make an absolute path relative
    truths: { test: { path_under: ., base: /repo }, holds: [a], fails: [/etc], unsure: [" /etc", ／etc] }

  - name: a directory may come from the host
    policy: "rules: [{ when: { args.path: { path_under: { ref: context.home } } }, effect: allow }]"
    steps:
      - { check: { tool: read, args: { path: /h/a }, context: { home: /h } }, answer: { effect: allow } }
      - { check: { tool: read, args: { path: /i/a }, context: { home: /h } }, answer: { effect: deny } }
      - { check: { tool: read, args: { path: /h/a }, context: { home: "" } }, answer: { effect: deny } }
      - { check: { tool: read, args: { path: /h/a } }, answer: { effect: deny, message: "~context.home" } }

  - name: a URL is judged by its parsed host
    truths:
      test: { url_host: [example.com, "*.corp.test", bücher.test, straße.test, 192.0.2.1] }
      holds:
        - https://example.com
        - HTTP://EXAMPLE.com.:8080/a b?c#d
        - https://u:p@example.com/
        - https://a.b.corp.test/
        - https://xn--bcher-kva.test/
        - https://straße.test/
        - https://ｅxample.com/
        - https://example.com#@other.test
        - https://example.com/@other.test
        - http://0xc0.0.513/
        - http://3221225985/
        - http://[::ffff:192.0.2.1]/
      fails:
        - https://example.com@other.test/
        - https://example.com:443@other.test/
        - https://example.com%2f@other.test/
        - https://example.com.other.test/
        - https://www.example.com/
        - https://corp.test/
        - https://evilcorp.test/
        - https://other.test/example.com
        - https://other.test?.corp.test
        - https://other.test#.corp.test
        - https://ехample.com/
      unsure:
        - example.com
        - //example.com
        - ftp://example.com/
        - javascript://example.com/%0a1
        - https:example.com
        - https:///example.com
        - 'https://example.com\@other.test/'
        - 'https://other.test\.corp.test/'
        - "https://exam\tple.com/"
        - " https://example.com/"
        - https://a@b@example.com/
        - https://other.test @example.com/
        - https://other.test／@example.com/
        - https://other.test＃@example.com/
        - https://other.test;@example.com/
        - https://other.test[@example.com/
        - https://example.com:x/
        - https://other.test;.corp.test/
        - "https://example.com/\r\nHost: x"
        - [https://example.com]

  - name: mail goes to one parsed address
    truths:
      test: { email_domain: corp.test }
      holds: [a@corp.test, a.b+c@CORP.test, Ana Ñu <a@corp.test>, ñu@corp.test]
      fails: [a@other.test, a@corp.test.other.test, a@x.corp.test, a@xcorp.test, corp.test <a@other.test>]
      unsure:
        - a@other.test, b@corp.test
        - b@corp.test, a@other.test
        - a@other.test;b@corp.test
        - a@other.test b@corp.test
        - "a@other.test\nb@corp.test"
        - "b@corp.test\r\nBcc: a@other.test"
        - a＠other.test，b@corp.test
        - a＠other.test， <b@corp.test>
        - a@other.test <b@corp.test>
        - b@corp.test <a@other.test>
        - <a@other.test> <b@corp.test>
        - '"a@other.test"@corp.test'
        - a%other.test@corp.test
        - other.test!a@corp.test
        - =?utf-8?q?a=40other.test=3e?=@corp.test
        - a@corp.test(x)
        - a@[192.0.2.1]
        - "@corp.test"
        - corp.test
        - "a@corp.test "
        - [a@corp.test]

  - name: each command of a line must be listed
    truths:
      test: { command: [git status, [ls]] }
      holds:
        - git status
        - " git  'status' -s # && rm x"
        - "ls *.rs | ls && git status;\n"
        - l\s 'a;$(b)' "c$"
        - "git \\\nstatus"
        - ls é
      fails: [git, git statusx, "'git status'", lsof, echo ls, git stash status]
      unsure:
        - git status && touch x
        - git status || touch x
        - git status; touch x
        - "git status\ntouch x"
        - "git status # a\ntouch x"
        - "git status # a \\\ntouch x"
        - git status | sh
        - git status & touch x
        - git status |& touch x
        - git status $(touch x)
        - git status `touch x`
        - git status "$(touch x)"
        - "git status \"$\\\n(touch x)\""
        - git status > x
        - git status 2>x
        - git status &>x
        - "ls <<END\nx\nEND"
        - ls <(touch x)
        - ls $HOME
        - ls ${x:=y}
        - X=1 git status
        - env X=1 git status
        - (git status)
        - ls() { touch x; }; ls
        - ls a#b; touch x
        - "ls \\' ; touch x #'"
        - ls 'a
        - ls &&
        - ""
        - "ls\rtouch x"
        - ls ；touch x
        - ./git status
        - git -c core.fsmonitor=x status
        - GIT status
        - [ls]

  - name: a denied command cannot be disguised
    truths:
      test: { command: [rm, git push] }
      holds: [rm x, r''m x, '\rm x', '"rm" x', git push -f; rm x]
      fails: [rmdir x, echo rm, git stash push, sudo ls, timeout 9 cat *.rs, "find . -exec cat {} +"]
      unsure:
        - ls; rm x
        - /bin/rm x
        - RM x
        - ｒｍ x
        - /bin/r? x
        - "{rm,x}"
        - "{ rm x; }"
        - "! rm x"
        - if true; then rm x; fi
        - $'rm' x
        - sudo rm x
        - sudo /bin/r? x
        - sudo {rm,x}
        - sudo {/bin/rm,a/b}
        - env A=1 /bin/rm x
        - sh -c 'ls;rm x'
        - sh -c "r''m x"
        - sh -c 'r\m x'
        - sh -c '$(printf r)m x'
        - sh -c '`printf r`m x'
        - sh -c 'rm<y x'
        - echo rm x | sh
        - echo rm x | . /dev/stdin
        - find . -exec rm {} +
        - git -C . push
        - git -C . pus?
        - git pus[h]

  - name: a denied option cannot be spelt another way
    truths:
      test: { command: [rm -rf, git push --force] }
      holds: [rm -rf x, git push --force origin]
      fails: [rm x, rm -r x, git push origin, git push --follow-tags]
      unsure: [rm -fr x, rm -r -f x, rm x -vrf, sudo rm -f -r x, git push origin --force, git push --forc]

  - name: two deny rules above an allow rule hold
    policy: |
      rules:
        - { tool: shell, when: { args.line: { command: rm } }, effect: deny }
        - { tool: read, when: { args.path: { path_under: /etc } }, effect: deny }
        - { effect: allow }
    steps:
      - { check: { tool: shell, args: { line: ls } }, answer: { effect: allow } }
      - { check: { tool: shell, args: { line: ls; rm x } }, answer: { effect: deny, message: "~one at a time" } }
      - { check: { tool: read, args: { path: /tmp/x } }, answer: { effect: allow } }
      - { check: { tool: read, args: { path: ../etc/passwd } }, answer: { effect: deny, message: "~is relative" } }
