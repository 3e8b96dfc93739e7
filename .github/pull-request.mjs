// The Action's calls to GitHub's API. `baseline` finds the base branch's latest run, and `comment` shows the summary.

import { createHash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_SUMMARY = 60_000;
const PAGE_SIZE = 100;

const { env } = process;
const pullRequest = JSON.parse(readFileSync(String(env.GITHUB_EVENT_PATH), "utf8")).pull_request;

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function request(method, path, body) {
  const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/${path}`, {
    method,
    headers: { accept: "application/vnd.github+json", authorization: `Bearer ${env.GITHUB_TOKEN}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${path}`);
  return response.json();
}

/**
 * Every item of a list.
 * @param {string} path
 * @param {Record<string, string>} query
 * @returns {Promise<any[]>}
 */
async function list(path, query = {}) {
  const all = [];
  for (let page = 1; all.length === (page - 1) * PAGE_SIZE; page++) {
    const answer = await request("GET", `${path}?${new URLSearchParams(query)}&per_page=${PAGE_SIZE}&page=${page}`);
    all.push(...(answer.artifacts ?? answer));
  }
  return all;
}

async function baseline() {
  const { ref, repo } = pullRequest.base;
  const artifacts = await list("actions/artifacts", { name: String(env.INPUT_BASELINE_ARTIFACT) });
  const runs = artifacts
    .filter((artifact) => !artifact.expired)
    .map((artifact) => artifact.workflow_run)
    // A fork's branch can have the same name.
    .filter((run) => run?.head_branch === ref && run.head_repository_id === repo.id);
  if (runs.length === 0) throw new Error(`No run of ${ref} has kept one, or it has expired. Run this workflow on ${ref}`);
  const latest = Math.max(...runs.map((run) => run.id));
  appendFileSync(String(env.GITHUB_OUTPUT), `run-id=${latest}\n`);
}

async function comment() {
  const step = createHash("sha256").update(`${env.GITHUB_WORKFLOW}\n${env.GITHUB_JOB}\n${env.INPUT_OUT}`).digest("hex");
  const marker = `<!-- webmcp-gauge ${step.slice(0, 12)} -->`;
  let summary = readFileSync(String(env.SUMMARY), "utf8");
  if (summary.length > LONGEST_SUMMARY) {
    summary = `${summary.slice(0, summary.lastIndexOf("\n", LONGEST_SUMMARY))}\n\nThe rest is in the job's summary.`;
  }
  const run = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const body = `${marker}\n**${env.STATUS}** at ${pullRequest.head.sha} ([the run](${run}))\n\n${summary}`;
  const comments = `issues/${pullRequest.number}/comments`;
  const own = (await list(comments)).find((one) => one.user?.login === "github-actions[bot]" && one.body.startsWith(marker));
  await (own ? request("PATCH", `issues/comments/${own.id}`, { body }) : request("POST", comments, { body }));
}

// Neither failure is a verdict. Without a baseline, the measuring step gives none.
const [task, title, permission] =
  process.argv[2] === "baseline" ? [baseline, "No baseline", "actions: read"] : [comment, "No comment", "pull-requests: write"];
await task().catch((/** @type {Error} */ error) => {
  const advice = error.message.includes("answered 403") ? `. It needs the permission \`${permission}\`; a fork's token cannot write` : "";
  console.log(`::warning title=${title}::${error.message}${advice}.`);
});
