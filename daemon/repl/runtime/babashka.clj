(ns calva-bd.babashka
  "Babashka's server takes no eval function or printer but its own, so an agent's form is passed through `evaluate`."
  (:require [calva-bd.print :as print]))

;; The stdin of the newest calls, as [id reader].
(defonce ^:private inputs (atom ()))

(defn- input
  "The call's own *in*: its stdin, then end-of-file. The server's would wait for its terminal."
  [{:keys [id text]}]
  (or (some (fn [[known-id reader]] (when (= id known-id) reader)) @inputs)
      (let [reader (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. (or text "")))]
        (when id (swap! inputs #(doall (take 16 (cons [id reader] %)))))
        reader)))

(defn evaluate [stdin form]
  (binding [*in* (input stdin)]
    (let [value (eval form)]
      ;; Even to print nothing of a sequence, the server takes its first item, with the print limits bound.
      (when (seq? value) (seq value))
      value)))

(defn last-result [stdin limits]
  (binding [*in* (input stdin)]
    (print/limited *1 (assoc limits :note? true))))

(defn load-text
  "The last form's value, printed."
  [{:keys [text ns file limits]}]
  (binding [*ns* (the-ns (symbol ns)), *file* file]
    (print/limited (load-string text) (assoc limits :note? true))))
