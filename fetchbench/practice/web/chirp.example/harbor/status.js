const posts = [
  "Builds are queueing in the northern region. We have found a stuck scheduler and are draining it.",
  "The queue is moving again. Nothing was lost, and deploys are running in the order they were sent.",
  "All clear. We will publish an account tomorrow, once the engineers have had some sleep.",
];
for (const post of posts) {
  document.getElementById("root").appendChild(document.createElement("p")).textContent = post;
}
