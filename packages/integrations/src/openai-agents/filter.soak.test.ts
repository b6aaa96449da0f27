// The same tests, whose runs are all of full length in this mode.
import "./filter.test.js";
