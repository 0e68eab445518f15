// Python's signal.setitimer, for a browser, whose own timers never fire while Python is busy.
// Pyodide keeps reading item 0 of its "interrupt buffer", and sends Python the signal with that number, unless it is 0.
// So this buffer looks at the clock whenever it is read.
(setInterruptBuffer, signal) => {
  const now = () => Date.now() / 1000;
  let due = 0;
  let every = 0;
  const buffer = {
    get 0() {
      if (now() < due) return 0;
      due = now() + every;
      return signal;
    },
    set 0(cleared) {},
  };
  return (delay, interval) => {
    const earlier = [every, every];
    due = now() + delay;
    every = interval;
    setInterruptBuffer(interval ? buffer : undefined);
    return earlier;
  };
};
