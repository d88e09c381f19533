
// The page of `eeqa view`: a few documents at a time, however many there are.

const PAGE = 20;
let passing = [];
let first = 0;

function turn(to) {
  first = to;
  const last = Math.min(first + PAGE, passing.length);
  viewer.draw(passing.slice(first, last));
  $("pager").hidden = passing.length <= PAGE;
  $("place").textContent = `${first + 1}–${last}`;
  $("previous").disabled = first === 0;
  $("next").disabled = last === passing.length;
  scrollTo(0, 0);
}

const viewer = new Viewer((entries) => {
  passing = entries;
  turn(0);
});
$("previous").onclick = () => turn(first - PAGE);
$("next").onclick = () => turn(first + PAGE);
viewer.load(JSON.parse($("data").textContent));
