const { address } = document.querySelector("[data-address]").dataset;
// The server writes its address into this page when it starts.
const lookAgain = () => setTimeout(() => location.reload(), 3000);
if (address) {
  fetch(`${address}here`, { mode: "no-cors" }).then(
    () => location.replace(address + location.hash),
    lookAgain,
  );
} else lookAgain();
