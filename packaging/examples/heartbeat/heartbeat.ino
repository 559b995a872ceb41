// Sends an AD8232's output to riskauth: one number a line, or "!" while the leads are off.
//
//   AD8232   Arduino Uno or Nano
//   GND      GND
//   3.3V     3.3V
//   OUTPUT   A0
//   LO+      D10
//   LO-      D11

const unsigned long RATE_HZ = 360;  // The same as `heart.rate_hz`.
const unsigned long PERIOD_US = (1000000UL + RATE_HZ / 2) / RATE_HZ;
const int SIGNAL = A0, LEAD_OFF_PLUS = 10, LEAD_OFF_MINUS = 11;

unsigned long last_us;

void setup() {
  Serial.begin(115200);
  pinMode(LEAD_OFF_PLUS, INPUT);
  pinMode(LEAD_OFF_MINUS, INPUT);
  last_us = micros();
}

void loop() {
  // A fixed step, and no delay(), so that the time spent printing does not slow the rate.
  if (micros() - last_us < PERIOD_US) return;
  last_us += PERIOD_US;
  if (digitalRead(LEAD_OFF_PLUS) || digitalRead(LEAD_OFF_MINUS)) {
    Serial.println('!');
  } else {
    Serial.println(analogRead(SIGNAL));
  }
}
