# Checks the site in each pipeline, and shows each failure in the merge request's test report. Copy it to
# .gitlab-ci.yml, in a project that has the npm packages among its devDependencies.
webmcp-tools:
  image: node:22-bookworm
  script:
    - apt-get update && apt-get install -y --no-install-recommends chromium-headless-shell
    - npm ci
    - npx webmcp-gauge check http://localhost:5173 --start "npm run dev" --out webmcp-gauge-out
  # Exit 2 is no verdict on the page, so it is worth another try.
  retry:
    max: 1
    exit_codes: 2
  artifacts:
    when: always
    paths: [webmcp-gauge-out]
    reports:
      junit: webmcp-gauge-out/junit.xml
