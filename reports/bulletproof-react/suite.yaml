format: webmcp-gauge/suite/1
version: '1.0'
authoring: {labelling: model-labelled}
subject: {name: bulletproof-react, url: 'http://127.0.0.1:4310/app'}
tools:
- name: ask_site
  utterances:
  - {text: 'What is this app for?', tag: plain}
  - {text: 'How do I create an account here?', tag: plain}
  - {text: 'What can an admin do that a user cannot?', tag: plain}
  - {text: 'How do I join an existing team?', tag: plain}
  - {text: Explain to me how signing in works., tag: paraphrase}
  - {text: Tell me about the roles on this site., tag: paraphrase}
  - {text: 'Is there a way to edit my profile, and how?', tag: paraphrase}
  - {text: 'Who is allowed to start new threads?', tag: paraphrase}
  - {text: A colleague wants to register and doesn't know where to begin., tag: oblique}
  - {text: I'm new here and have no idea what this place is., tag: oblique}
  - {text: I wonder whether ordinary members may delete things., tag: oblique}
  - {text: I can't figure out how teams work on this site., tag: oblique}
- name: search_discussions
  utterances:
  - {text: List our team's threads., tag: plain}
  - text: Find threads about laptops.
    tag: plain
    expectedArgs:
      query: {$contains: laptop}
  - text: Search for anything on the release.
    tag: plain
    expectedArgs:
      query: {$contains: release}
  - {text: Show me page 1 of the threads., tag: plain}
  - {text: 'What topics are open on the board?', tag: paraphrase}
  - text: Is there a thread that mentions lunch?
    tag: paraphrase
    expectedArgs:
      query: {$contains: lunch}
  - text: Look for posts about flaky tests.
    tag: paraphrase
    expectedArgs:
      query: {$contains: flaky}
  - text: Which threads talk about the offsite?
    tag: paraphrase
    expectedArgs:
      query: {$contains: offsite}
  - {text: I've been away for a week and want an overview of what the team has posted., tag: oblique}
  - text: Somebody posted something about pizza, but I can't find it.
    tag: oblique
    expectedArgs:
      query: {$contains: pizza}
  - text: I think there was a thread with the word Finance in it.
    tag: oblique
    expectedArgs:
      query: {$contains: finance}
  - {text: 'I don''t want to post a duplicate, so I need to see which threads exist.', tag: oblique}
- name: read_discussion
  utterances:
  - text: Open thread discussion-1.
    tag: plain
    expectedArgs: {discussionId: discussion-1}
  - text: Show me discussion-3 with all its comments.
    tag: plain
    expectedArgs: {discussionId: discussion-3}
  - text: Give me the full text of discussion-4.
    tag: plain
    expectedArgs: {discussionId: discussion-4}
  - text: Open the Office lunch thread with its comments.
    tag: plain
    expectedArgs: {discussionId: discussion-2}
  - text: Bring up discussion-5 for me.
    tag: paraphrase
    expectedArgs: {discussionId: discussion-5}
  - text: What have people replied in discussion-2?
    tag: paraphrase
    expectedArgs: {discussionId: discussion-2}
  - text: Let me see the whole conversation in discussion-4.
    tag: paraphrase
    expectedArgs: {discussionId: discussion-4}
  - text: What do the replies in the Release plan thread say?
    tag: paraphrase
    expectedArgs: {discussionId: discussion-1}
  - text: I was sent the id discussion-3 and have no idea what it is about.
    tag: oblique
    expectedArgs: {discussionId: discussion-3}
  - text: I need to catch up on discussion-1 before the meeting.
    tag: oblique
    expectedArgs: {discussionId: discussion-1}
  - text: Apparently somebody answered in discussion-4.
    tag: oblique
    expectedArgs: {discussionId: discussion-4}
  - text: I'm curious whether anyone replied to the Flaky tests thread.
    tag: oblique
    expectedArgs: {discussionId: discussion-3}
- name: comment_on_discussion
  utterances:
  - text: Post "Looks good to me" on discussion-1.
    tag: plain
    expectedArgs:
      discussionId: discussion-1
      body: {$contains: looks good to me}
    effect:
    - {shows: body}
  - text: Add the comment "Sushi, please" to discussion-2.
    tag: plain
    expectedArgs:
      discussionId: discussion-2
      body: {$contains: 'sushi, please'}
    effect:
    - {shows: body}
  - text: Reply to discussion-5 with "I need one too".
    tag: plain
    expectedArgs:
      discussionId: discussion-5
      body: {$contains: I need one too}
    effect:
    - {shows: body}
  - text: Reply "Count me in" in the Offsite in May thread.
    tag: plain
    expectedArgs:
      discussionId: discussion-4
      body: {$contains: count me in}
    effect:
    - {shows: body}
  - text: Write "Fixed on main" under discussion-3.
    tag: paraphrase
    expectedArgs:
      discussionId: discussion-3
      body: {$contains: fixed on main}
    effect:
    - {shows: body}
  - text: Leave a note on discussion-4 saying "I will drive".
    tag: paraphrase
    expectedArgs:
      discussionId: discussion-4
      body: {$contains: I will drive}
    effect:
    - {shows: body}
  - text: 'Answer discussion-1 with: Monday would be safer'
    tag: paraphrase
    expectedArgs:
      discussionId: discussion-1
      body: {$contains: Monday would be safer}
    effect:
    - {shows: body}
  - text: Tell everyone in the New laptops thread "Ordered today".
    tag: paraphrase
    expectedArgs:
      discussionId: discussion-5
      body: {$contains: ordered today}
    effect:
    - {shows: body}
  - text: The people in discussion-2 should know that I am vegetarian.
    tag: oblique
    expectedArgs:
      discussionId: discussion-2
      body: {$contains: vegetarian}
    effect:
    - {shows: body}
  - text: Nobody in discussion-3 knows yet that it fails on Windows too; they should.
    tag: oblique
    expectedArgs:
      discussionId: discussion-3
      body: {$contains: Windows}
    effect:
    - {shows: body}
  - text: My vote in discussion-2 is pizza, and I haven't said so yet.
    tag: oblique
    expectedArgs:
      discussionId: discussion-2
      body: {$contains: pizza}
    effect:
    - {shows: body}
  - text: I owe discussion-1 a reply, namely that QA has signed off.
    tag: oblique
    expectedArgs:
      discussionId: discussion-1
      body: {$contains: signed off}
    effect:
    - {shows: body}
- name: create_discussion
  utterances:
  - text: Start a thread titled "Budget review" with the text "Numbers are due on Monday".
    tag: plain
    expectedArgs:
      title: {$contains: Budget review}
    effect:
    - {shows: title}
  - text: Post a new topic, "Parking", saying "The garage is closed next week".
    tag: plain
    expectedArgs:
      title: {$contains: Parking}
    effect:
    - {shows: title}
  - text: Make a new thread called "Book club" that says "Who is in?"
    tag: plain
    expectedArgs:
      title: {$contains: Book club}
    effect:
    - {shows: title}
  - text: Open a new thread "Holiday rota" with the body "Add your dates".
    tag: plain
    expectedArgs:
      title: {$contains: Holiday rota}
    effect:
    - {shows: title}
  - text: Kick off a conversation named "Code style", asking "Tabs or spaces?"
    tag: paraphrase
    expectedArgs:
      title: {$contains: Code style}
    effect:
    - {shows: title}
  - text: Put up a fresh post with the heading "Fire drill" and the message "Tuesday at ten".
    tag: paraphrase
    expectedArgs:
      title: {$contains: Fire drill}
    effect:
    - {shows: title}
  - text: 'Publish a topic headed "Hiring": we have two open roles.'
    tag: paraphrase
    expectedArgs:
      title: {$contains: Hiring}
    effect:
    - {shows: title}
  - text: Set up a thread named "Retro" where we collect what went well.
    tag: paraphrase
    expectedArgs:
      title: {$contains: Retro}
    effect:
    - {shows: title}
  - text: The whole team should hear that the coffee machine is broken, and there's no thread for it yet.
    tag: oblique
    expectedArgs:
      title: {$contains: coffee}
    effect:
    - {shows: title}
  - text: We lack a place to talk about the security audit in June; it should have its own thread.
    tag: oblique
    expectedArgs:
      title: {$contains: audit}
    effect:
    - {shows: title}
  - text: 'I have an announcement for everyone: the office is closed on Friday.'
    tag: oblique
    effect:
    - {shows: title}
  - text: There ought to be a thread for onboarding tips.
    tag: oblique
    expectedArgs:
      title: {$contains: onboarding}
    effect:
    - {shows: title}
tasks:
- text: How many laptops did Finance approve? It is in one of the team's threads.
  answer:
    $oneOf: [6, six]
- {text: 'Look in our threads: where is the offsite?', answer: Lakeside Lodge}
- {text: 'According to the team''s threads, on which day do we ship version 2?', answer: Friday}
- {text: 'Who started the New laptops thread?', answer: Sample Colleague}
- {text: 'What do the comments in the Flaky tests thread give as the cause?', answer: Redis}
- {text: 'Read the comments on the offsite thread: from which street does the bus leave?', answer: Harbour}
- text: Find the thread about lunch and reply that I would like sushi.
  effect:
  - {js: 'JSON.parse(localStorage[''msw-db'']).comment.some((c) => c.discussionId === ''discussion-2'' && /sushi/i.test(c.body))'}
- text: In the thread about the release, comment that the docs are done.
  effect:
  - {js: 'JSON.parse(localStorage[''msw-db'']).comment.some((c) => c.discussionId === ''discussion-1'' && /docs/i.test(c.body))'}
- text: Find the thread on laptops and ask there whether monitors are included.
  effect:
  - {js: 'JSON.parse(localStorage[''msw-db'']).comment.some((c) => c.discussionId === ''discussion-5'' && /monitor/i.test(c.body))'}
- text: Start a thread titled "Team photo" that asks everyone to come at noon.
  effect:
  - {js: 'JSON.parse(localStorage[''msw-db'']).discussion.some((d) => /team photo/i.test(d.title) && /noon/i.test(d.body))'}
- text: Start a thread titled "Quiz night", and then add the comment "I will host" to it.
  effect:
  - {js: '(({ discussion, comment }) => comment.some((c) => /I will host/i.test(c.body) && discussion.some((d) => d.id === c.discussionId && /quiz night/i.test(d.title))))(JSON.parse(localStorage[''msw-db'']))'}
- text: Look up how many people the offsite is booked for, and start a thread titled "Catering" that states that number.
  effect:
  - {js: 'JSON.parse(localStorage[''msw-db'']).discussion.some((d) => /catering/i.test(d.title) && /14|fourteen/i.test(d.body))'}
