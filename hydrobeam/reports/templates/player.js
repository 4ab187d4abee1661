const speed = document.querySelector("#speed");
let playing = null;

function stop() {
  if (!playing) return;
  playing.querySelector("audio").pause();
  playing.setAttribute("aria-pressed", "false");
  playing = null;
}

function follow(button, audio) {
  if (playing !== button) return;
  button.style.setProperty("--played", Math.min(audio.currentTime / document.body.dataset.spliceSeconds, 1));
  requestAnimationFrame(() => follow(button, audio));
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button.plot");
  if (!button) return;
  const wasPlaying = playing === button;
  stop();
  if (wasPlaying) return;
  const audio = button.querySelector("audio");
  playing = button;
  button.setAttribute("aria-pressed", "true");
  audio.preservesPitch = false;
  audio.defaultPlaybackRate = audio.playbackRate = Number(speed.value);
  audio.currentTime = 0;
  audio.onended = stop;
  audio.play().catch(() => playing === button && stop());
  follow(button, audio);
});
