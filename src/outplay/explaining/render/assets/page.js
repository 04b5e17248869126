// Starts the stepper on a page of its own.
import { Stepper } from "./stepper.js";

const scene = JSON.parse(document.getElementById("scene").textContent);
const stepper = new Stepper(document.querySelector("main"), scene);
document.addEventListener("keydown", (event) => stepper.onKey(event));
